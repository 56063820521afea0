# shellcheck shell=bash
# What the verbs share.

# shellcheck disable=SC2154 # verb is set by dev

cache=${XDG_CACHE_HOME:-$HOME/.cache}/gputrace
build=${GPUTRACE_BUILD:-$PWD/build}
venv=$cache/venv
mkdir -p "$cache"

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Two verbs may run at once, and `apt-get update` does not wait for its lock.
update_package_lists() {
  as_root flock "$cache" apt-get update -qq
}

# Installs those of the Debian packages that are missing.
need_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  update_package_lists
  as_root flock "$cache" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    -o DPkg::Lock::Timeout=600 "${missing[@]}" >/dev/null
}

# once PATH COMMAND... runs the command, which must make PATH in the cache, unless an identical one
# has finished before.
once() {
  local made=$cache/$1 stamp=$cache/${1//\//-}.done
  shift
  (
    flock 9
    [[ -e $made && -f $stamp && $(<"$stamp") == "$*" ]] && exit
    rm -rf "$made" "$stamp"
    "$@"
    echo "$*" >"$stamp"
  ) 9>"$stamp.lock"
}

# The system's Python with its packages, and a pip that may install.
need_venv() {
  need_packages python3-venv
  once venv /usr/bin/python3 -m venv --system-site-packages "$venv"
}

# need_wheels NAME PIP_ARGUMENT... installs Python packages into $cache/NAME.
need_wheels() {
  need_venv
  once "$1" "$venv/bin/pip" install --quiet --target "$cache/$1" "${@:2}"
}

# need_conda NAME PACKAGE... installs conda-forge packages into $cache/NAME.
need_conda() {
  if ! command -v micromamba >/dev/null; then
    echo "./dev $verb needs micromamba, to install ${*:2} from conda-forge" >&2
    exit 1
  fi
  once "$1" micromamba create --quiet --yes -p "$cache/$1" --override-channels -c conda-forge "${@:2}"
}

# Installs what one stage needs: each dev.d/needs/STAGE-SUBJECT.sh says so for its subject.
need() {
  local file
  for file in dev.d/needs/"$1"-*.sh; do
    # shellcheck disable=SC1090
    source "$file"
  done
}

# build_into DIRECTORY CMAKE_OPTION...
build_into() {
  cmake -S . -B "$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  cmake --build "$1"
}

build_with_tests() {
  need build
  need test
  build_into "$build" -DGPUTRACE_TESTS=ON -DGPUTRACE_WERROR=ON
}

run_pytest() {
  GPUTRACE_BUILD=$build "$venv/bin/python" -B -m pytest -q "$@"
}
