# shellcheck shell=bash
need_packages openmpi-bin libopenmpi-dev gfortran
need_wheels nccl --no-deps nvidia-nccl-cu13==2.32.3
