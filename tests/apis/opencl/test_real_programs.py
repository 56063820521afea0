import re

import pytest

from apis.opencl.real_programs import CLPEAK, FFMPEG, HASHCAT
from harness import CACHE, ROOT, row, run


def counts(report):
    """Launches, allocations and their bytes, and bytes to and from the device."""
    memory = report["total"]["memory"]
    moved = {each["direction"]: each["bytes"] for each in report["transfers"]}
    assert sum(each["timed"] for each in report["kernels"]) == memory["kernel_submissions"]
    return (
        memory["kernel_submissions"],
        memory["total_allocations"],
        memory["bytes_allocated"],
        moved.get("host_to_device", 0),
        moved.get("device_to_host", 0),
    )


def test_clpeak(trace):
    def without_the_measurement(output):
        return re.sub(r"[\d.]+ us", "", output)

    traced = trace(*CLPEAK)
    assert without_the_measurement(traced.stdout) == without_the_measurement(run(*CLPEAK).stdout)
    assert counts(traced.report) == (20_002, 2, 65_536, 0, 0)


def test_hashcat(trace_unharmed):
    # Its first run on a machine compiles for a minute or so.
    traced = trace_unharmed(*HASHCAT, "--session", "gputrace-opencl", timeout=600)
    assert traced.returncode == 1
    assert counts(traced.report) == (438, 31, 69_813_513, 69_741_949, 556)


def test_ffmpeg(trace_unharmed):
    traced = trace_unharmed(*FFMPEG)
    assert traced.stdout.startswith("MD5=")
    launches, images, _, uploaded, downloaded = counts(traced.report)
    assert (launches, images, uploaded, downloaded) == (150, 9, 2_880_000, 2_880_000)
    assert row(traced.report["transfers"], direction="host_to_device")["count"] == 75
    assert row(traced.report["transfers"], direction="device_to_host")["count"] == 75


@pytest.mark.parametrize(
    ("loader", "path"), [("system", None), ("bundled", CACHE / "pyopencl-wheel")]
)
def test_pyopencl(trace_unharmed, loader, path):
    script = ROOT / "tests/apis/opencl/pyopencl_client.py"
    traced = trace_unharmed("/usr/bin/python3", script, env={"PYTHONPATH": path})
    assert traced.stdout == f"64 {loader}\n"
    assert counts(traced.report) == (6, 3, 12_000, 12_000, 12_000)
    assert traced.report["total"]["memory"]["device_memory_used"] == 0
