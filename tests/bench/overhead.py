"""What gputrace adds to one operation, beside the floor and any other tracer."""

import argparse
import statistics
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

from harness import PRELOAD, built, run

PROGRAMS = {
    "opencl": built("bench/call_cost"),
    "cuda": built("apis/cuda/call_cost"),
    "level_zero": built("apis/level_zero/call_cost"),
}
INSTANT = {"OCL_ICD_VENDORS": str(built("drivers/libinstant.so"))}


@dataclass
class Operation:
    title: str
    name: str
    most_times_floor: float
    threads: int = 1
    options: dict[str, str] = field(default_factory=dict)
    count: int = 2_000_000


EXACT = {"GPUTRACE_DEVICE_TIME": "exact"}
OPERATIONS = [
    Operation("plain call", "arg", 1.25),
    Operation("launch, each timed", "launch", 1.75, options=EXACT),
    Operation("  from two threads", "launch", 1.75, threads=2, options=EXACT),
    Operation("copy, each timed", "copy", 1.75, options=EXACT),
    Operation("  from two threads", "copy", 1.75, threads=2, options=EXACT),
    Operation("launch, 20 million", "launch", 1.0, count=20_000_000),
    Operation("allocate and free", "alloc", 1.75),
    Operation("  from two threads", "alloc", 2.5, threads=2),
    Operation(
        "launch, timeline on", "launch", 2.5, options={"GPUTRACE_TIMELINE": "on"}, count=5_000_000
    ),
]


# The OpenCL Intercept Layer measures nothing unless asked. These make it do what gputrace does.
INTERCEPT_LAYER = {
    "CLI_HostPerformanceTiming": "1",
    "CLI_DevicePerformanceTiming": "1",
    "CLI_LeakChecking": "1",
    "CLI_DumpDir": ".",
}


def time_once(api: str, operation: Operation, preload: str, count: int) -> float:
    with tempfile.TemporaryDirectory() as scratch:
        variables = INSTANT | INTERCEPT_LAYER | operation.options | {"LD_PRELOAD": preload}
        result = run(
            PROGRAMS[api], operation.name, count, operation.threads, env=variables, cwd=scratch
        )
        if result.returncode or (preload == PRELOAD and not any(Path(scratch).iterdir())):
            sys.exit(f"{api} {operation.name} failed under '{preload}': {result.stderr}")
    return float(result.stdout)


def medians(
    api: str, operation: Operation, preloads: list[str], count: int, rounds: int
) -> list[float]:
    """In turn, so that a slow spell of the machine falls on all alike."""
    times = [
        [time_once(api, operation, preload, count) for preload in preloads] for _ in range(rounds)
    ]
    return [statistics.median(column) for column in zip(*times)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench overhead", description=__doc__)
    parser.add_argument(
        "peers", nargs="*", type=Path, metavar="LIBRARY", help="OpenCL tracers to compare with"
    )
    parser.add_argument("--api", choices=PROGRAMS, action="append")
    parser.add_argument("--count", type=int, help="operations a run, for every row")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    peers = [str(peer.resolve()) for peer in arguments.peers]

    heading = (
        f"{'bare ns':>9}{'+floor':>9}{'+gputrace':>11}{'x floor':>9}{'target':>8}{'x alone':>9}"
    )
    for api in arguments.api or PROGRAMS:
        print(
            f"{api:22}{heading}",
            *(f"  +{peer.name}" for peer in arguments.peers if api == "opencl"),
        )
        preloads = [
            "",
            str(built(f"bench/libfloor_{api}.so")),
            PRELOAD,
            *(peers if api == "opencl" else []),
        ]
        alone = 0.0
        for operation in OPERATIONS:
            count = arguments.count or operation.count
            bare, *traced = medians(api, operation, preloads, count, arguments.rounds)
            floor, ours, *others = (time - bare for time in traced)
            if operation.threads == 1:
                alone = ours
            print(
                f"  {operation.title:20}{bare:9.0f}{floor:9.0f}{ours:11.0f}{ours / floor:9.2f}"
                f"{operation.most_times_floor:8.2f}{ours / alone:9.2f}",
                *(f"  {other:.0f} ({other / floor:.1f} x)" for other in others),
                flush=True,
            )


if __name__ == "__main__":
    main()
