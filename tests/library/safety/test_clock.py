"""Times that cannot be true are not believed."""

import platform
import time

import pytest

from harness import PRELOAD, built
from library.safety.apis import OPENCL

pytestmark = pytest.mark.timed


@pytest.mark.unsanitized
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the counter is emulated only there")
@pytest.mark.parametrize(("jump", "when"), [(0, 50), (-1, 50), (1, 50), (-1, -1), (1, -1)])
def test_cycle_counter_that_jumps(trace, jump, when):
    # The later preload starts first.
    env = {"LD_PRELOAD": f"{PRELOAD} {built('library/safety/libjumping_counter.so')}", "JUMP": jump}
    start = time.monotonic()
    traced = trace(OPENCL.program, "counter_jumps", when, env=OPENCL.env | env)
    elapsed_ms = 1000 * (time.monotonic() - start)
    times = traced.report["time"]
    assert 490 < times["wall_ms"] < elapsed_ms
    assert 0.01 < times["allocating_ms"] < times["wall_ms"]
    assert ("clock_jumped" in traced.gaps) == bool(jump)
