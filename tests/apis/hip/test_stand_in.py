"""HIP where AMD's runtime is not needed, or cannot serve."""

import pytest

from apis.hip.rig import EXACT
from harness import built, row


@pytest.mark.parametrize("below", ["cuda", "opencl"])
def test_hip_on_another_api_is_counted_once(trace_unharmed, below):
    report = trace_unharmed(built(f"apis/hip/on_{below}"), env=EXACT).report
    memory = report["total"]["memory"]
    assert (memory["bytes_allocated"], memory["bytes_deallocated"]) == (1000, 1000)
    assert (memory["kernel_submissions"], report["total"]["sync"]["host_waits"]) == (3, 1)
    assert row(report["transfers"])["bytes"] == 2000
    assert {each["api"] for table in ("calls", "kernels", "devices") for each in report[table]} == {
        "hip"
    }
    # The one on OpenCL has no events.
    assert (row(report["kernels"], name="bump")["time_ms"] is None) == (below == "opencl")


def test_a_kernel_that_takes_anothers_address(trace):
    plugins = [built(f"apis/hip/libhip_plugin_{name}.so") for name in ("first", "later", "later")]
    kernels = trace(built("apis/hip/runs_plugins"), *plugins).report["kernels"]
    assert {each["name"]: each["count"] for each in kernels} == {"first": 1, "later": 2}
