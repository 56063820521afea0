# shellcheck shell=bash disable=SC2154
need_packages gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user

# unpack_arm64 PACKAGE... with an apt state of its own, so that the system stays of one architecture.
unpack_arm64() (
  local state=$cache/arm64/apt archive
  mkdir -p "$state/lists/partial"
  cd "$state" || exit
  touch status
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures::=arm64
    -o APT::Sandbox::User="$(id -un)" -o Dir::State="$state" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state")
  "${apt[@]}" update
  "${apt[@]}" install --download-only --no-install-recommends "$@" >/dev/null
  for archive in archives/*.deb; do dpkg-deb --extract "$archive" "$cache/arm64"; done
  rm -r "$state"
  # Absolute links would lead out, to this machine's libraries.
  find "$cache/arm64" -type l -lname '/*' | while read -r link; do
    ln -sfn "$cache/arm64$(readlink "$link")" "$link"
  done
)
once arm64 unpack_arm64 libdw-dev libiberty-dev libjansson-dev libncurses-dev
