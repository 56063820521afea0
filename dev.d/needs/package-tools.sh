# shellcheck shell=bash
need_packages dpkg-dev file
need_wheels wheel-tools auditwheel==6.8.2 patchelf==0.19.3.0 wheel==0.48.0
# RHEL 8's glibc, and libraries that were built for it.
need_conda portable sysroot_linux-64=2.28 elfutils=0.194 jansson=2.14.1 ncurses=6.5 \
  zlib liblzma-devel
