# shellcheck shell=bash
need_packages mpich libmpich-dev
