# shellcheck shell=bash
# fetch the vendors' headers without root, and name the system packages that a build lacks

# pip runs this, and has no business changing the system.
need_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} == 0)) || echo "If the build fails, run: sudo apt install ${missing[*]}" >&2
}

need build
