# shellcheck shell=bash
# AMD's compiler, and its runtimes of ROCm 5 and 6, which work over tests/drivers/hsa.
# The headers of HIP 7.1 come with Triton, in vendor-pytorch.sh.
need_packages hipcc libamdhip64-dev libhsa-runtime-dev
need_conda rocm-6 hip-runtime-amd=6.3.3
