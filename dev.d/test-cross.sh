# shellcheck shell=bash
# build for aarch64, and trace a program under QEMU
need build
need test
need cross
run_pytest tests/command/package/cross_build.py "$@"
