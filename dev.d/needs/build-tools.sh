# shellcheck shell=bash
need_packages ca-certificates gcc libc6-dev cmake ninja-build pkg-config python3 \
  libdw-dev libiberty-dev libjansson-dev libncurses-dev libxxhash-dev \
  ocl-icd-opencl-dev libze-dev
