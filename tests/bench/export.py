"""Exporting a timeline of one million events and of ten million: time and peak memory."""

import sys
import tempfile
from pathlib import Path

from bench.report_cost import Cost, cost_of
from harness import built, trace_into

MOST_SECONDS = 20.0
MOST_MEMORY_GROWTH = 1.25


def export(events: int) -> Cost:
    # Each launch on the Level Zero test driver is a call and a command.
    with tempfile.TemporaryDirectory() as directory:
        program, ring = built("apis/level_zero/call_cost"), {"GPUTRACE_TIMELINE": 34 * events}
        trace_into(directory, program, "launch", events // 2, env=ring)
        return cost_of(Path(directory), "trace")


def main() -> None:
    print(f"{'events':>12} {'seconds':>8} {'peak MiB':>9}")
    small, large = export(10**6), export(10**7)
    for cost in (small, large):
        print(f"{cost.lines:12,} {cost.seconds:8.2f} {cost.peak_mib:9.1f}")
    if large.lines < 10**7:
        sys.exit("events are missing")
    if large.seconds > MOST_SECONDS or large.peak_mib > MOST_MEMORY_GROWTH * small.peak_mib:
        sys.exit(f"missed: at most {MOST_SECONDS} s, and {MOST_MEMORY_GROWTH} times the memory")


if __name__ == "__main__":
    main()
