"""Unmodified programs on the test driver: the report matches the driver's own tally."""

import sys

import pytest

from apis.cuda.rig import DRIVER, assert_matches_tally
from harness import CACHE, ROOT

pytestmark = pytest.mark.vendor

WITH_NVRTC = f"{DRIVER}:{CACHE / 'cuda-13/nvidia/cu13/lib'}"


def test_hashcat(on_driver, tmp_path):
    command = (
        "hashcat -m 0 -a 3 -O -d 1 --force --quiet --self-test-disable --backend-ignore-opencl "
        "--potfile-disable --restore-disable --logfile-disable --hwmon-disable -n 64 -u 26 -T 32 "
        "00000000000000000000000000000001 ?l?l?l?l"
    )
    # It asks for the library without a version.
    (tmp_path / "libnvrtc.so").symlink_to(CACHE / "cuda-13/nvidia/cu13/lib/libnvrtc.so.13")
    env = {
        "LD_LIBRARY_PATH": f"{WITH_NVRTC}:{tmp_path}",
        "XDG_CACHE_HOME": tmp_path,
        "XDG_DATA_HOME": tmp_path,
    }
    traced = on_driver(*command.split(), env=env, tallied=True, status=1)
    assert sum(traced.tally["kernels"].values()) > 10
    assert_matches_tally(traced.report, traced.tally)


def test_tinygrad(on_driver, tmp_path):
    env = {"PYTHONPATH": CACHE / "tinygrad", "CUDA": 1, "PTX": 1, "XDG_CACHE_HOME": tmp_path}
    program = ROOT / "tests/apis/cuda/vendor/tinygrad_program.py"
    traced = on_driver(sys.executable, program, env=env, tallied=True)
    assert traced.stdout == "32\n"
    assert sum(traced.tally["kernels"].values()) >= 6
    assert traced.tally["transfers"]["peer"] == [1, 32 * 32 * 4]
    assert_matches_tally(traced.report, traced.tally)
