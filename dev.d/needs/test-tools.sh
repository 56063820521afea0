# shellcheck shell=bash
need_packages g++ git libcmocka-dev python3-pytest python3-pytest-xdist
need_packages python3-jsonschema python3-pytest-rerunfailures
need_venv
