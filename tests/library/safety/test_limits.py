"""When a table is full its totals stay exact, and a gap says so."""

import pytest

from harness import gputrace, row
from library.safety.apis import OPENCL

LIMIT, OVER = 250_000, 5_000


def test_more_kernels_than_the_limit(trace):
    traced = trace(OPENCL.program, "many_kernels", LIMIT + OVER, env=OPENCL.env)
    rows = gputrace("report", traced.directory, "--format", "csv").stdout.splitlines()[1:]
    assert len(rows) == LIMIT + 1
    assert f"opencl,(other),{OVER},{OVER}," in rows[0]
    assert f"{LIMIT + OVER:,}" in traced.stderr
    assert "table of kernels is full" in traced.stderr


@pytest.mark.vendor
def test_more_stacks_than_the_limit(trace):
    traced = trace(OPENCL.program, "many_stacks", LIMIT + OVER, env=OPENCL.env)
    rows = gputrace(
        "report", traced.directory, "--format", "csv", "--table", "allocations"
    ).stdout.splitlines()[1:]
    counts = sorted(int(line.split(",")[3]) for line in rows)
    assert sum(counts) == LIMIT + OVER
    assert LIMIT - 2000 < len(counts) <= LIMIT + 1  # the sampler has stacks too
    assert "table of stacks is full" in traced.stderr


@pytest.mark.vendor
def test_ten_million_live_allocations(trace):
    traced = trace(OPENCL.program, "many_live_allocations", 10_000_000, env=OPENCL.env)
    assert row(traced.report["allocations"], live_count=10_000_000, live_bytes=100_000_000)
    assert not traced.gaps
