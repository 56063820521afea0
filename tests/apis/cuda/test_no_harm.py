"""Tracing changes nothing for a CUDA program, however it looks for CUDA, forks or ends."""

import signal

import pytest

from apis.cuda.rig import assert_matches_tally, findings, launches
from harness import built, report_of, row

PROGRAM = built("apis/cuda/life")
WITH_CUPTI_IF_ANY = {"GPUTRACE_DEVICE_TIME": None}


def test_exports_fake_no_api(trace_unharmed):
    names = [
        "cuInit",
        "cuGetProcAddress_v2",
        "cuLaunchKernel_ptsz",
        "cudaMalloc",
        "__cudaLaunchKernel",
    ]
    traced = trace_unharmed(built("apis/cuda/asks"), "-", *names)
    assert traced.stdout == "".join(f"{name} 0 1\n" for name in names)
    assert (traced.profiles, traced.stderr) == ([], "")


def test_a_child_has_books_of_its_own(on_driver):
    traced = on_driver(PROGRAM, "forks", env=WITH_CUPTI_IF_ANY, compared=True)
    reports = sorted(map(report_of, traced.profiles), key=lambda each: "child" in launches(each))
    assert list(map(launches, reports)) == [
        {"inherited": 1, "parent": 1},
        {"inherited": 1, "child": 1},
    ]
    memory = [each["total"]["memory"] for each in reports]
    assert [(each["bytes_allocated"], each["bytes_deallocated"]) for each in memory] == [
        (100, 100),
        (7, 0),
    ]


@pytest.mark.parametrize(
    ("scenario", "status", "state"),
    [("exits_while_capturing", 3, "exited"), ("killed", -signal.SIGKILL, "unfinished")],
)
def test_end_with_work_pending(on_driver, scenario, status, state):
    report = on_driver(PROGRAM, scenario, env=WITH_CUPTI_IF_ANY, status=status).report
    assert report["processes"][0]["state"] == state
    assert launches(report) == {"pending": 1}
    assert report["total"]["memory"]["device_memory_used"] == 100
    assert report["total"]["sync"]["host_waits"] == 0


def test_release_of_the_context_at_exit_hides_no_leak(on_driver):
    report = on_driver(PROGRAM, "released_at_exit").report
    assert row(report["findings"], rule="leak")["bytes"] == 100


@pytest.mark.unsanitized
def test_threads_that_reuse_each_others_addresses(on_driver):
    one_heap = {"MALLOC_ARENA_MAX": 1, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    traced = on_driver(PROGRAM, "threads", env=one_heap, tallied=True)
    assert_matches_tally(traced.report, traced.tally, peaks=False)
    assert not findings(traced.report, "leak")
