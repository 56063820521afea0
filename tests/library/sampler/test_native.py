import os
import signal
from pathlib import Path

import pytest

from harness import built, gputrace, line_of, row

pytestmark = pytest.mark.timed

PHASES = built("library/sampler/phases_O2")
REFUSING = built("library/sampler/refusing")


def line(marker):
    return line_of("library/sampler/phases.c", f"// {marker}")


def lines(stack):
    return [frame["line"] for frame in stack if (frame["file"] or "").endswith("phases.c")]


def samples_at(report, marker):
    return [each for each in report["host_samples"] if lines(each["stack"])[:1] == [line(marker)]]


def total(samples, key="time_ms"):
    return sum(each[key] for each in samples)


def between_the_calls(report):
    return [
        each
        for each in report["host_samples"]
        if lines(each["call_before"]) == [line("before")]
        and lines(each["call_after"]) == [line("after")]
        and not each["stack"]
    ]


def may_use_perf_events():
    level = int(Path("/proc/sys/kernel/perf_event_paranoid").read_text())
    return "Seccomp:\t0" in Path("/proc/self/status").read_text() and (
        level <= 2 or not os.getuid()
    )


@pytest.mark.parametrize("level", ["O0", "O2"])
def test_a_blocked_thread_has_its_state_and_its_whole_stack(trace, level):
    report = trace(
        built(f"library/sampler/phases_{level}"), "sleep=500", "read=500", "lock=500"
    ).report
    for marker, state in {"sleeps": "sleeping", "reads": "io", "locks": "lock"}.items():
        samples = [each for each in samples_at(report, marker) if each["state"] == state]
        assert total(samples) == pytest.approx(500, abs=200)
        assert total(samples, "idle_device_ms") == pytest.approx(total(samples))
    longest = samples_at(report, "reads")[0]
    assert lines(longest["stack"]) == [
        line("reads"),
        line("calls the read"),
        line("takes the step"),
    ]


def test_time_while_a_kernel_runs_is_not_idle(trace):
    samples = samples_at(trace(PHASES, "sleep=1", "overlap=700").report, "overlaps")
    assert total(samples) > 400 and total(samples, "idle_device_ms") < total(samples) / 3


def test_a_running_thread_has_its_line_or_the_calls_around_it(trace):
    report = trace(PHASES, "compute=700").report
    samples = samples_at(report, "computes") if may_use_perf_events() else between_the_calls(report)
    assert total(samples) > 350
    assert {each["state"] for each in samples} <= {"running", "runnable"}


def test_a_thread_that_shares_its_processor_is_runnable(trace):
    rivals = "for _ in 1 2; do timeout 3 sh -c 'while kill -0 $0; do :; done' $$ 2>&- & done"
    one = str(min(os.sched_getaffinity(0)))
    report = trace("taskset", "-c", one, "sh", "-c", f"{rivals}; exec {PHASES} compute=900").report
    own = [each for each in report["host_samples"] if not each["call"]]
    assert total(each for each in own if each["state"] == "runnable") > 0.4 * total(own)


def test_the_latest_sample_survives_a_kill(trace):
    traced = trace(PHASES, "kill=400", status=-signal.SIGKILL)
    latest = gputrace("report", traced.directory).stdout.split("at their latest sample")[1]
    assert f"waiting for I/O  step_read (phases.c:{line('reads')})" in latest


def test_the_program_never_meets_a_descriptor_of_ours(trace):
    assert trace(PHASES, "descriptors=500").report["sampling"]["samples"] > 5


@pytest.mark.parametrize(
    ("refused", "step", "gap", "state"),
    [
        ("reads", "read=500", "sampling_no_frames", "io"),
        ("files", "read=500", "sampling_no_states", "sleeping"),
        ("perf", "compute=500", None, None),
    ],
)
def test_a_refusal_leaves_the_calls_before_and_after(trace, refused, step, gap, state):
    traced = trace(REFUSING, refused, PHASES, step)
    assert {code for code in traced.gaps if code.startswith("sampling")} == {gap} - {None}
    samples = [each for each in between_the_calls(traced.report) if state in (None, each["state"])]
    assert total(samples) > 250 and total(samples, "idle_device_ms") > 250
    assert row(traced.report["kernels"], name="held")["count"] == 2


def test_sampling_can_be_switched_off(trace):
    traced = trace(PHASES, "sleep=100", env={"GPUTRACE_SAMPLING": "off"})
    assert (traced.report["host_samples"], traced.report["sampling"]) == ([], None)
    assert "sampling_off" in traced.gaps


def test_idle_time_is_unknown_without_device_times(trace):
    report = trace(PHASES, "sleep=200", env={"GPUTRACE_DEVICE_TIME": "off"}).report
    assert {each["idle_device_ms"] for each in report["host_samples"]} == {None}
