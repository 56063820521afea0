"""However a program ends, its profile holds every call that had returned."""

import random
import signal
import struct
import time

import pytest

from harness import PRELOAD, built, report_of
from library.safety.apis import ON_NETWORK, OPENCL, jobs_in


@pytest.mark.parametrize(
    ("scenario", "status", "state"),
    [
        ("returns", 0, "exited"),
        ("killed", -signal.SIGKILL, "unfinished"),
        ("faults", -signal.SIGSEGV, "unfinished"),
        ("aborts", -signal.SIGABRT, "unfinished"),
        ("exits_at_once", 7, "unfinished"),
    ],
)
def test_ending(trace, api, scenario, status, state):
    (process,) = trace(api.program, scenario, env=api.env, status=status).report["processes"]
    assert (process["state"], jobs_in(process)) == (state, 1)


def test_exec_keeps_the_first_profile_and_starts_another(trace, api):
    traced = trace(api.program, "execs", env=api.env)
    assert sorted(each["state"] for each in traced.report["processes"]) == ["exited", "unfinished"]
    assert jobs_in(traced.report["total"]) == 2
    first, second = sorted((path.name for path in traced.profiles), key=len)
    assert second == first.replace(".gputrace", ".1.gputrace")
    assert {path.stat().st_mode & 0o777 for path in traced.profiles} == {0o600}


def test_70_kills_at_random_moments(tmp_path, api):
    moments = random.Random(1)
    for kill in range(70):
        directory, progress = tmp_path / str(kill), tmp_path / "progress"
        progress.write_bytes(bytes(64))
        timeline = {"GPUTRACE_TIMELINE": "64K" if kill % 2 else "off"}
        with api.start(directory, "works_until_killed", progress, env=timeline) as process:
            time.sleep(moments.choice([0.001, 0.02]) * moments.random())
            process.kill()
        total = report_of(directory)["total"]
        counted = [
            total["memory"]["total_allocations"],
            total["memory"]["total_deallocations"],
            total["memory"]["kernel_submissions"],
            total["sync"]["host_waits"],
        ]
        for count, (begun, returned) in zip(
            counted, struct.iter_unpack("QQ", progress.read_bytes())
        ):
            assert returned <= count <= begun, f"kill {kill}: {counted}"


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["local", "with_our_thread"])
def test_process_ends_with_its_own_last_thread(trace, api, env):
    traced = trace(api.program, "main_thread_exits_first", env=api.env | env, timeout=20)
    assert (traced.report["processes"][0]["state"], jobs_in(traced.report["total"])) == (
        "exited",
        2,
    )


def test_exit_while_other_threads_work(trace):
    traced = trace(OPENCL.program, "exits_while_threads_work", env=OPENCL.env, timeout=20)
    assert traced.report["total"]["memory"]["total_deallocations"] >= 1000
    assert "gputrace report" in traced.stderr


def test_cancelled_threads_leave_no_lock_held(trace):
    traced = trace(OPENCL.program, "cancels_threads", env=OPENCL.env, timeout=20)
    assert traced.report["total"]["memory"]["device_memory_used"] == 1000


@pytest.mark.unsanitized
def test_exit_from_a_signal_handler(trace):
    for _ in range(20):
        trace(
            OPENCL.program,
            "exits_from_a_signal_handler",
            env=OPENCL.env,
            status=signal.SIGALRM,
            timeout=20,
        )


def test_what_a_library_frees_in_its_destructor_is_no_leak(trace, api):
    preload = {"LD_PRELOAD": f"{PRELOAD} {built(f'library/safety/libkeeper_{api.name}.so')}"}
    traced = trace(api.program, "counts_threads", env=api.env | preload)
    memory = traced.report["total"]["memory"]
    assert (memory["bytes_allocated"], memory["bytes_deallocated"]) == (500, 500)
    assert "leak" not in traced.stderr
