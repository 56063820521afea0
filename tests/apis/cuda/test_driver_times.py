"""The test driver's own timeline, which other tests take for the truth."""

import json

import pytest

from apis.cuda.rig import ON_TEST_DRIVER
from apis.cupti.rig import script
from harness import run

pytestmark = pytest.mark.timed


def test_streams_overlap_and_waits_take_their_time(tmp_path):
    program = """
    import time
    use_device()
    first, second = made_by("cuStreamCreate", 1), made_by("cuStreamCreate", 1)
    start, end = made_by("cuEventCreate", 0), made_by("cuEventCreate", 0)
    began = time.monotonic()
    launch("long_400000us", stream=first)
    launch("beside_1000us", stream=second)
    call("cuEventRecord", start, first)
    call("cuStreamWaitEvent", second, start, 0)
    launch("after_5000us", stream=second, times=2)
    call("cuEventRecord", end, second)
    assert driver.cuEventQuery(end) == 600
    call("cuStreamSynchronize", second)
    assert time.monotonic() - began > 0.41
    elapsed = ctypes.c_float()
    call("cuEventElapsedTime", byref(elapsed), start, end)
    assert elapsed.value == 10
    time.sleep(0.02)
    launch("late_1000us")
    """
    path = tmp_path / "tally.json"
    result = run(*script(program), env=ON_TEST_DRIVER | {"TEST_CUDA_TALLY": path})
    assert result.returncode == 0, result.stderr
    tally = json.loads(path.read_text())
    device, kernels = tally["device_times"][0], tally["kernel_times"]
    assert sum(each["time_ms"] for each in kernels.values()) == 412
    assert device["busy_ms"] == device["kernel_busy_ms"] == 411
    assert 20 < kernels["late_1000us"]["idle_before_ms"] < device["span_ms"] - 410
