"""On drivers that take real time, the report agrees with what the driver ran."""

from collections import Counter
from dataclasses import dataclass, field

import pytest

from apis.level_zero.ze_rig import INTEL, unrefused
from harness import built, line_of, row

pytestmark = pytest.mark.timed

DRIVERS = {
    "opencl": {"OCL_ICD_VENDORS": built("drivers/libpaced.so")},
    "level_zero": INTEL | {"ZE_TEST_PACED": 1},
}
BOTH_APIS = pytest.mark.parametrize("api", DRIVERS)


@dataclass
class Truth:
    """In milliseconds, by kernel."""

    count: Counter = field(default_factory=Counter)
    time: Counter = field(default_factory=Counter)
    idle_before: Counter = field(default_factory=Counter)
    utilization: float = 0


def read_log(path):
    lines = (line.split() for line in path.read_text().splitlines())
    commands = sorted((int(start) / 1e6, int(end) / 1e6, name) for name, start, end in lines)
    truth, first_start = Truth(), commands[0][0]
    last_end = first_start
    for start, end, name in commands:
        truth.count[name] += 1
        truth.time[name] += end - start
        truth.idle_before[name] += max(0, start - last_end)
        last_end = max(last_end, end)
    truth.utilization = 1 - sum(truth.idle_before.values()) / (last_end - first_start)
    return truth


@pytest.fixture
def measure(trace, tmp_path):
    def run_scenario(api, scenario, steps, mode):
        log = tmp_path / "device.log"
        env = DRIVERS[api] | {"TEST_DEVICE_LOG": log, "GPUTRACE_DEVICE_TIME": mode}
        traced = unrefused(trace(built(f"library/device_times/{api}"), scenario, steps, env=env))
        return traced.report, read_log(log)

    return run_scenario


@BOTH_APIS
def test_device_and_idle_time_by_line(measure, api):
    report, truth = measure(api, "with_host_work", 150, "on")
    for name in ("small", "large", "beside"):
        number = line_of("library/device_times/program.c", f"// {name} with host work")
        (line,) = [
            each
            for each in report["lines"]
            if any(
                (frame["function"], frame["line"]) == ("with_host_work", number)
                for frame in each["stack"]
            )
        ]
        assert (line["count"], line["estimated"]) == (truth.count[name], False)
        assert line["device_ms"] == pytest.approx(truth.time[name], rel=0.02)
        assert line["idle_before_ms"] == pytest.approx(truth.idle_before[name], rel=0.02, abs=0.01)
    assert truth.idle_before["large"] > 50
    thread = row(report["threads"], tid=report["processes"][0]["pid"])
    parts = ("compiling", "allocating", "copying", "waiting", "other_api", "own_code")
    assert sum(thread[f"{part}_ms"] for part in parts) == pytest.approx(thread["wall_ms"])


@BOTH_APIS
@pytest.mark.unsanitized  # timing costs more there, so the budget buys too small a sample
@pytest.mark.parametrize(
    ("scenario", "steps"), [("steady", 1000), ("bursty", 1000), ("periodic", 1500)]
)
def test_estimates_from_a_sample(measure, api, scenario, steps):
    report, truth = measure(api, scenario, steps, "sampled")
    kernels = report["kernels"]
    assert {each["name"]: each["count"] for each in kernels} == truth.count
    assert sum(each["timed"] for each in kernels) < truth.count.total() / 2
    for each in kernels:
        assert each["time_ms"] == pytest.approx(truth.time[each["name"]], rel=0.05)
        assert each["estimated"] == (each["timed"] < each["count"])
    assert report["total"]["execution"]["total_kernel_executions"] == truth.count.total()
    device = row(report["devices"], estimated=True)
    assert device["busy_ms"] / device["span_ms"] == pytest.approx(truth.utilization, abs=0.05)
    assert report["gaps"] == []


@BOTH_APIS
def test_a_program_that_launches_slowly_is_timed_completely(measure, api):
    report, truth = measure(api, "with_host_work", 20, "sampled")
    assert {each["name"]: each["timed"] for each in report["kernels"]} == truth.count
    assert not any(each["estimated"] for each in report["kernels"])
