# shellcheck shell=bash
# The benchmark's floor takes its stacks with it.
need_packages libunwind-dev
