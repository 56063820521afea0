"""A driver that has only the commonest functions still gives a whole report."""

import pytest

from apis.cuda.rig import calls, launches
from apis.cupti.rig import real_cupti, script
from harness import built, row

WORK = """
call("cuInit", 0)
context = made_by("cuCtxCreate_v2", 0, 0)
call("cuMemcpy", allocate(1000), b"host", c_size_t(4))
assert driver.cuMemAlloc_v2(byref(c_void_p()), c_size_t(0)) == 1
launch("first", times=2); launch("second", times=3)
stream = made_by("cuStreamCreate", 0)
call("cuStreamBeginCapture_v2", stream, 0)
launch("captured", stream=stream)
call("cuStreamEndCapture", stream, byref(c_void_p()))
launch("first", stream=stream); wait()
call("cuCtxDestroy_v2", context)
"""


@pytest.fixture
def on_small(trace_unharmed):
    def traced(variant, text):
        folders = f"{built('drivers/small_cuda') / variant}:{real_cupti().parent}"
        return trace_unharmed(*script(text), env={"LD_LIBRARY_PATH": folders})

    return traced


@pytest.mark.parametrize("variant", ["bare", "interposable", "symbolic"])
def test_the_books_are_whole(on_small, variant):
    traced = on_small(variant, WORK)
    report = traced.report
    assert launches(report) == {"first": 3, "second": 3}
    assert row(report["allocations"], device=0, bytes=1000, live_bytes=0)
    assert row(report["transfers"], direction="host_to_device", bytes=4)
    assert calls(report, "errors") == {"cuMemAlloc": 1}
    assert traced.gaps == {"cupti_failed", "timing_events_failed"}


def test_the_last_release_of_a_primary_context_frees(on_small):
    program = """
    for _ in range(2): made_by("cuDevicePrimaryCtxRetain", 0)
    allocate(1000); call("cuDevicePrimaryCtxRelease_v2", 0)
    allocate(200); call("cuDevicePrimaryCtxRelease_v2", 0)
    """
    memory = on_small("bare", program).report["total"]["memory"]
    assert (memory["peak_memory_usage"], memory["device_memory_used"]) == (1200, 0)


@pytest.mark.parametrize("variant", ["interposable", "symbolic"])
def test_a_look_up_of_an_address_with_two_names(on_small, variant):
    program = """
    address = c_void_p()
    call("cuGetProcAddress", b"cuMemAlloc", byref(address), 12000, c_size_t(0))
    found = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, c_size_t)(address.value)
    print(found(byref(c_void_p()), 1 << 32))
    """
    traced = on_small(variant, program)
    assert traced.report["total"]["memory"]["bytes_allocated"] == 1 << 32
    assert traced.gaps == {"cupti_failed"}
