"""What a graph holds counts at each run, in every mode."""

import pytest

from apis.cuda.rig import assert_matches_tally, kernel_ms, launches, line_at
from apis.cupti.rig import variables
from harness import built

pytestmark = pytest.mark.timed

PROGRAM = built("apis/cuda/graphs")
MODES = {
    "off": {"GPUTRACE_DEVICE_TIME": "off"},
    "events": {"GPUTRACE_DEVICE_TIME": "sampled"},
    "cupti": variables(GPUTRACE_DEVICE_TIME="on"),
}


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scenario", ["changes", "nested", "memory"])
def test_counts_and_times(on_driver, scenario, mode):
    traced = on_driver(PROGRAM, scenario, env=MODES[mode], tallied=True)
    report, tally = traced.report, traced.tally
    assert_matches_tally(report, tally, own_events=mode == "events")
    assert not [each for each in report["findings"] if each["rule"] == "failed_call"]
    if mode == "off":
        return
    execution = report["total"]["execution"]
    true_ms = pytest.approx(kernel_ms(tally), rel=0.05)
    assert execution["total_kernel_executions"] == sum(tally["kernels"].values())
    assert execution["total_execution_time_ms"] == true_ms
    assert execution["avg_kernel_time_ms"] * execution["total_kernel_executions"] == true_ms
    assert line_at(report, "apis/cuda/graphs.c", "// the run")["device_ms"] == true_ms
    assert traced.gaps == ({"graph_timed_whole"} if mode == "events" else set())
    for each in report["kernels"]:
        own_ms = pytest.approx(tally["kernel_times"][each["name"]]["time_ms"])
        assert each["time_ms"] == (None if mode == "events" else own_ms)


def test_a_conditional_node_is_a_gap_and_ends_cupti(on_driver):
    traced = on_driver(PROGRAM, "conditional", env=MODES["cupti"])
    assert launches(traced.report) == {"sure_1000us": 4}
    assert traced.gaps == {"graph_conditional", "cupti_conditional_node", "graph_timed_whole"}
    assert traced.report["devices"][0]["busy_ms"] == pytest.approx(8, rel=0.05)
