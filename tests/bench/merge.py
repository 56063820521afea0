"""Merging the profiles of 1,000 ranks and of 10,000: time and peak memory.

They are copies of one real profile, each with its own rank, pid and start, eight to a host.
"""

import sys
import tempfile
from pathlib import Path

from bench.report_cost import Cost, cost_of
from harness import built, trace_into
from reports.views.profiles import Profile

MOST_SECONDS = 10.0
MOST_MIB = 500.0
MOST_GROWTH = 15.0  # for ten times the ranks
PROGRESS_AFTER_SECONDS = 1.0

FORMATS = ("text", "json", "html")
PROGRAMS = {
    "2 kernels": [built("reports/views/solver"), 100],
    "200 kernels": [built("reports/views/names"), 200],
}


def merge(model: Path, ranks: int) -> list[Cost]:
    profile = Profile(model)
    with tempfile.TemporaryDirectory() as directory:
        for rank in range(ranks):
            profile["rank"], profile["rank_count"], profile["pid"] = rank, ranks, 1000 + rank
            profile["start_unix_ns"] += 1000
            profile.set_host(f"node{rank // 8}")
            profile.path = Path(directory) / f"{rank}.gputrace"
            profile.save()
        return [cost_of(Path(directory), form) for form in FORMATS]


def holds(small: Cost, large: Cost) -> bool:
    return (
        large.seconds < MOST_SECONDS
        and large.peak_mib < MOST_MIB
        and large.seconds < MOST_GROWTH * max(small.seconds, 0.05)
        and (large.seconds < PROGRESS_AFTER_SECONDS or "of 10000" in large.on_terminal)
    )


def main() -> None:
    print(f"{'':19} {'1,000 ranks':>15} {'10,000 ranks':>15}")
    print(f"{'program':12} {'format':6}", *[f"{'seconds':>8} {'MiB':>6}"] * 2)
    results = []
    for name, command in PROGRAMS.items():
        with tempfile.TemporaryDirectory() as directory:
            (model,) = trace_into(directory, *command).profiles
            for form, small, large in zip(FORMATS, merge(model, 1000), merge(model, 10_000)):
                figures = (f"{cost.seconds:8.2f} {cost.peak_mib:6.1f}" for cost in (small, large))
                print(f"{name:12} {form:6}", *figures)
                results.append(holds(small, large))
    if not all(results):
        sys.exit(f"missed: under {MOST_SECONDS} s and {MOST_MIB} MiB, linear, with progress")


if __name__ == "__main__":
    main()
