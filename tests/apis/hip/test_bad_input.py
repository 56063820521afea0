"""Whatever a HIP program does or lacks, it sees what it would untraced."""

import signal

import pytest

from apis.hip.rig import EXACT, must
from harness import PRELOAD, ROOT, row, run

pytestmark = [pytest.mark.vendor, pytest.mark.unsanitized]


def test_failed_calls_and_the_last_error_are_as_untraced(unharmed):
    report = unharmed("errors").report
    assert row(report["calls"], name="hipMalloc")["errors"] == 1
    assert report["total"]["memory"]["bytes_allocated"] == 64
    assert row(report["kernels"], name="long_20000us()")["count"] == 1


# HIP 5.2 crashes on a driver with no GPU, also untraced.
@pytest.mark.parametrize("runtime", ["6.3"], indirect=True)
def test_no_device(unharmed):
    traced = unharmed("pooled", env={"TEST_HSA_NO_GPU": 1})
    assert traced.returncode == 1
    assert traced.report["devices"] == []


@pytest.mark.parametrize(
    ("how", "status"), [("return", 0), ("reset", 0), ("_exit", 3), ("kill", -signal.SIGKILL)]
)
def test_an_ending_with_kernels_queued_loses_no_count(unharmed, how, status):
    traced = unharmed("ending", how)
    assert traced.returncode == status
    assert row(traced.report["kernels"], name="long_20000us()")["count"] == 3


@pytest.mark.parametrize("runtime", ["6.3"], indirect=True)
@pytest.mark.parametrize(("env", "count"), [({}, 2), ({"TEST_HSA_NO_GPU": 1}, 0)])
def test_asking_for_devices_leaves_nothing(unharmed, env, count):
    traced = unharmed("counts_devices", env=env)
    assert (traced.stdout.split()[-1], traced.profiles) == (str(count), [])


def test_a_function_that_the_runtime_lacks(unharmed):
    assert "hip_missing_function" in unharmed("lacks_a_function").gaps


def test_errno_is_kept(unharmed):
    assert unharmed("keeps_errno").stdout == "33\n"


def test_a_capture_is_undisturbed_by_timing(unharmed):
    traced = unharmed("captures_beside_work")
    assert traced.stdout == "0 0\n2 nodes\n"
    assert row(traced.report["kernels"], name="short_kernel()")["count"] == 601


def test_streams_that_end_with_timed_kernels_queued(unharmed):
    traced = unharmed("destroys_busy_streams")
    assert row(traced.report["kernels"], name="long_20000us()")["count"] == 3
    assert "timing_events_lost" not in traced.gaps


def test_children_have_books_of_their_own(unharmed):
    processes = unharmed("forks").report["processes"]
    assert sorted(each["memory"]["kernel_submissions"] for each in processes) == [1, 3]


@pytest.mark.parametrize("runtime", ["6.3"], indirect=True)
@pytest.mark.parametrize("order", ["{ours} {theirs}", "{theirs} {ours}"])
def test_beside_a_tool_like_rocprof(trace, runtime, tmp_path, order):
    tool = tmp_path / "libtool.so"
    must(
        "cc", "-D_GNU_SOURCE", "-shared", "-fPIC", ROOT / "tests/apis/hip/other_tool.c", "-o", tool
    )
    command = runtime.program("scenarios"), "wasteful"
    alone = run(*command, env={"LD_PRELOAD": tool})
    traced = trace(*command, env=EXACT | {"LD_PRELOAD": order.format(ours=PRELOAD, theirs=tool)})
    assert traced.stdout == alone.stdout == "200 kernels, 200 allocations\n"
    memory = traced.report["total"]["memory"]
    assert (memory["kernel_submissions"], memory["total_allocations"]) == (200, 200)
