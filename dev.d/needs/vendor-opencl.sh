# shellcheck shell=bash disable=SC2154
need_conda pocl-7 pocl-core=7.1 pocl-cpu=7.1

# Only piglit's tests of the OpenCL API are unpacked: installed, it takes 2 GB.
unpack_piglit() {
  mkdir "$cache/piglit" && cd "$cache/piglit" || return
  update_package_lists
  apt-get download -qq -o APT::Sandbox::User="$(id -un)" piglit
  dpkg-deb --fsys-tarfile piglit_*.deb |
    tar --extract --wildcards '*/bin/cl-api-*' '*/libpiglitutil.so*' '*/libpiglitutil_cl.so*'
  rm piglit_*.deb
}
once piglit unpack_piglit
