import pytest

from harness import built, row

DETAILS = built("apis/nvtx/details")


def test_a_range_has_the_device_time_of_what_it_submitted(trace):
    report = trace(DETAILS, "device_time", env={"GPUTRACE_DEVICE_TIME": "exact"}).report
    slow, quick = (row(report["kernels"], name=name) for name in ("slow_900us", "quick_200us"))
    assert {each["name"]: each["device_ms"] for each in report["ranges"]} == pytest.approx(
        {"outer": slow["time_ms"] + quick["time_ms"], "inner": slow["time_ms"], "idle": 0}
    )


def test_device_time_that_was_not_measured_is_null(trace):
    report = trace(DETAILS, "device_time", env={"GPUTRACE_DEVICE_TIME": "off"}).report
    assert {each["device_ms"] for each in report["ranges"]} == {None}


def test_median_and_95th_percentile(trace):
    (measured,) = trace(DETAILS, "quantiles").report["ranges"]
    assert measured["median_ms"] < 1
    assert 19 < measured["p95_ms"] < measured["time_ms"] / 5


def test_what_xla_nccl_and_pytorch_do(trace_unharmed):
    ranges = trace_unharmed(DETAILS, "libraries").report["ranges"]
    assert {each["name"]: (each["count"], each["kernel_submissions"]) for each in ranges} == {
        "NCCL:ncclAllReduce": (3, 3),
        "x" * 511: (1, 0),
        "aten::add": (2, 0),
    }


def test_the_switch_leaves_nvtx_alone(trace):
    off = {"GPUTRACE_RANGES": "off"}
    assert trace(DETAILS, "libraries", env=off).report["ranges"] == []
    assert trace("printenv", "NVTX_INJECTION64_PATH", env=off, status=1).stdout == ""
