"""Threads in the recorders. These also run under ThreadSanitizer."""

import pytest

from library.safety.apis import jobs_in


def test_finished_threads_slots_are_used_again(trace, api):
    few, many = (trace(api.program, "many_threads_in_turn", n, env=api.env) for n in (300, 900))
    assert jobs_in(many.report["total"]) == 900
    assert many.profiles[0].stat().st_size <= 2 * few.profiles[0].stat().st_size <= 1 << 20


@pytest.mark.parametrize(
    "options", [{}, {"GPUTRACE_TIMELINE": "16K", "GPUTRACE_STACKS": "all"}], ids=["default", "all"]
)
def test_four_threads_lose_nothing(trace, api, options):
    traced = trace(api.program, "four_threads", 5000, env=api.env | options)
    memory = traced.report["total"]["memory"]
    assert (memory["total_deallocations"], memory["kernel_submissions"]) == (20_000, 20_000)
    assert memory["device_memory_used"] == 0
