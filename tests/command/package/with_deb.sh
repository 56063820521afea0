#!/usr/bin/env bash
# with_deb.sh DEB PROGRAM... installs the package, and traces the program in both ways. It needs
# root, and a mount namespace of its own, in which overlays take all that dpkg writes.
set -euo pipefail
if [[ /proc/self/ns/mnt -ef /proc/$PPID/ns/mnt ]]; then
  echo "run this under unshare --mount" >&2
  exit 2
fi

mkdir layers
mount -t tmpfs layers layers
for directory in /usr /var/lib/dpkg; do
  layer=$PWD/layers/${directory##*/}
  mkdir "$layer" "$layer.work"
  mount -t overlay overlay -o "lowerdir=$directory,upperdir=$layer,workdir=$layer.work" "$directory"
done
export PATH=/usr/sbin:/usr/bin:/sbin:/bin OCL_ICD_VENDORS=pocl.icd
dpkg --no-triggers --log=/dev/null --install "$1"

GPUTRACE_DIR=preloaded LD_PRELOAD=libgputrace.so "${@:2}"
gputrace run --dir run -- "${@:2}"
chown -R --reference=. preloaded run
