"""Device times from events, against the driver's own tally."""

import pytest

from apis.cuda.rig import kernel_ms, launches, line_at
from apis.cupti.rig import script, timed_kernels, variables
from harness import built, row

pytestmark = pytest.mark.timed

PROGRAM = built("apis/cuda/timed")
# Events cost about what they do on a GPU, so that the budget buys as few.
SAMPLED = {"GPUTRACE_DEVICE_TIME": "sampled", "TEST_CUDA_EVENT_NS": 1000}
EXACT = {"GPUTRACE_DEVICE_TIME": "exact", "TEST_CUDA_VERSION": 10020}  # too old for any CUPTI


@pytest.mark.unsanitized  # timing costs more there, so the budget buys too small a sample
@pytest.mark.parametrize("scenario", ["steady", "bursty", "periodic", "alternating"])
def test_estimates_from_a_sample(on_driver, scenario):
    traced = on_driver(PROGRAM, scenario, env=SAMPLED, tallied=True)
    report, tally = traced.report, traced.tally
    assert launches(report) == tally["kernels"]
    for each in report["kernels"]:
        true_ms = tally["kernel_times"][each["name"]]["time_ms"]
        assert each["time_ms"] == pytest.approx(true_ms, rel=0.05)
        assert each["estimated"] == (each["timed"] < each["count"])
    execution, truth = report["total"]["execution"], tally["device_times"][0]
    assert execution["total_kernel_executions"] == sum(tally["kernels"].values())
    assert execution["total_execution_time_ms"] == pytest.approx(kernel_ms(tally), rel=0.05)
    device = row(report["devices"], estimated=True)
    assert device["busy_ms"] / device["span_ms"] == pytest.approx(
        truth["busy_ms"] / truth["span_ms"], abs=0.05
    )
    # The budget, and what a run may spend at its start.
    timed = sum(timed_kernels(traced).values())
    assert timed * 2 * SAMPLED["TEST_CUDA_EVENT_NS"] / 1e6 < 0.003 * truth["span_ms"] + 10
    assert not traced.gaps


def test_a_program_that_launches_slowly_is_timed_completely(on_driver):
    traced = on_driver(PROGRAM, "slow", env=SAMPLED, tallied=True)
    assert traced.tally["event_signals"] >= 200
    assert traced.tally["events_made"] < 100
    assert traced.report["kernels"][0]["time_ms"] == pytest.approx(100, rel=0.03)
    assert traced.report["total"]["sync"]["event_signals"] == 0


@pytest.mark.parametrize(
    "env", [EXACT, variables(GPUTRACE_DEVICE_TIME="on")], ids=["events", "cupti"]
)
def test_device_and_idle_time_by_line(on_driver, env):
    traced = on_driver(PROGRAM, "lines", env=env, tallied=True)
    short, long, late = (
        line_at(traced.report, "apis/cuda/timed.c", f"// {name} line")
        for name in ("short", "long", "late")
    )
    times = [each["device_ms"] for each in (short, long, late)]
    assert times == pytest.approx([30, 90, 15], rel=0.02)
    truth = traced.tally["kernel_times"]
    shared_ms = short["idle_before_ms"] + long["idle_before_ms"]
    assert shared_ms == pytest.approx(truth["shared_1000us_per_block"]["idle_before_ms"], rel=0.02)
    assert late["idle_before_ms"] == pytest.approx(truth["other_500us"]["idle_before_ms"], rel=0.02)
    variants = row(traced.report["kernels"], name="shared_1000us_per_block")["variants"]
    assert {each["grid"][0]: round(each["time_ms"] / 30) for each in variants} == {1: 1, 3: 3}


@pytest.mark.parametrize("scenario", ["reset", "destroyed"])
def test_a_context_that_ends_with_events_pending(on_driver, scenario):
    traced = on_driver(PROGRAM, scenario, env=SAMPLED, compared=True, tallied=True)
    timed = {name.partition("_")[0]: count for name, count in timed_kernels(traced).items()}
    assert timed == {"done": 1, "endless": 0, "after": 1}
    assert (traced.gaps, traced.tally["wrong_handles"]) == ({"timing_events_lost"}, 0)


def test_a_device_that_is_lost_with_events_pending(on_driver):
    traced = on_driver(PROGRAM, "lost", env=SAMPLED, compared=True)
    assert timed_kernels(traced) == {"done_1000us": 1, "endless_100000000us": 0, "it_faults": 0}
    assert traced.gaps == {"timing_events_lost"}


def test_events_that_cannot_be_made(on_driver):
    traced = on_driver(PROGRAM, "lines", env=SAMPLED | {"TEST_CUDA_EVENT_LIMIT": 0}, compared=True)
    assert [(each["timed"], each["time_ms"]) for each in traced.report["kernels"]] == [
        (0, None)
    ] * 2
    assert traced.gaps == {"timing_events_failed"}


def test_a_capture_on_another_thread_is_not_spoiled(on_driver):
    traced = on_driver(PROGRAM, "beside_a_capture", env=EXACT, compared=True, tallied=True)
    assert traced.tally["spoiled_captures"] == 0
    assert launches(traced.report) == {"running_100us": 600}
    assert traced.report["kernels"][0]["time_ms"] == pytest.approx(60, rel=0.02)


def test_no_event_is_put_before_a_dependent_launch_for_its_own_sake(on_driver):
    traced = on_driver(PROGRAM, "dependent", env=SAMPLED)
    assert timed_kernels(traced) == {"chained_100us": 0, "plain_1000us": 1, "follower_1000us": 1}
    assert traced.gaps == {"cuda_dependent_launch"}


SLOW_EVENTS = {"TEST_CUDA_EVENT_NS": 200_000, **EXACT}


def test_a_late_event_does_not_lose_a_kernel_that_ran_inside_its_launch(trace):
    env = variables(CUDA_LAUNCH_BLOCKING=1, **SLOW_EVENTS)
    traced = trace(*script("use_device(); launch('long_20000us', 3)"), env=env)
    assert row(traced.report["kernels"], timed=3)["median_ms"] == pytest.approx(20, rel=0.2)


def test_a_sample_with_nothing_usable_is_a_gap(trace):
    traced = trace(
        *script("use_device(); launch('brief', 3); wait()"), env=variables(**SLOW_EVENTS)
    )
    assert row(traced.report["kernels"], count=3)["time_ms"] is None
    assert "untimed_commands" in traced.gaps
