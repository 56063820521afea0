# shellcheck shell=bash
# The headers that tests/drivers/hsa includes.
need_packages libhsa-runtime-dev
