# shellcheck shell=bash disable=SC2154
need_conda level-zero level-zero=1.33.1

# Intel's GPU driver is only unpacked: installing it would register it with every loader here.
unpack_intel_driver() {
  mkdir "$cache/intel-driver" && cd "$cache/intel-driver" || return
  update_package_lists
  # Newer releases keep the Level Zero driver in a package of its own.
  local package=intel-opencl-icd
  if apt-cache show libze-intel-gpu1 &>/dev/null; then package=libze-intel-gpu1; fi
  local needed
  mapfile -t needed < <(apt-cache depends "$package" | sed -n 's/^ *Depends: \(libig[a-z0-9]*\)$/\1/p')
  need_packages "${needed[@]}"
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package"
  dpkg-deb --extract "$package"_*.deb .
}
once intel-driver unpack_intel_driver
