"""SYCL's own pools, which hide each block from a Level Zero driver."""

import pytest

from apis.level_zero.ze_rig import DRIVER
from apis.sycl.test_sycl import ADAPTERS, ON_CPU, ON_LEVEL_ZERO, program  # noqa: F401
from harness import line_of, row

pytestmark = pytest.mark.vendor


@pytest.mark.parametrize("adapter", ["batched", "v2"])
def test_a_missing_free_is_found(trace_unharmed, program, adapter):  # noqa: F811
    report = trace_unharmed(program, env=DRIVER | ON_LEVEL_ZERO | ADAPTERS[adapter]).report
    assert sum(pool["allocations"] for pool in report["pools"]) == 5
    assert {(pool["pool"], pool["peak_reserved_bytes"]) for pool in report["pools"]} == {
        ("sycl", None)
    }
    assert row(report["pooled"], bytes=100, live_count=0)
    leak = row(report["findings"], rule="leak", bytes=12 << 20)
    assert leak["stack"][0]["line"] == line_of("apis/sycl/usm.cpp", "// planted leak")


def test_on_opencl_the_driver_sees_each_block(trace, program):  # noqa: F811
    assert trace(program, env=ON_CPU).report["pools"] == []
