"""What gputrace adds to a HIP launch, on a runtime whose calls and events cost nothing."""

import argparse
import statistics
import sys
import tempfile
from pathlib import Path

from harness import built, row, run, trace_into

LIMIT_NS = 60
ONE, EIGHT = {"TEST_HIP_GPUS": "1"}, {"TEST_HIP_GPUS": "8"}
CASES = {
    "one GPU": ONE,
    "eight, default stream": EIGHT,
    "eight, its own stream": EIGHT | {"TEST_HIP_OWN_STREAM": "1"},
    "one, no device times": ONE | {"GPUTRACE_DEVICE_TIME": "off"},
}


def added_ns(variables: dict[str, str], launches: int) -> float:
    command = built("apis/hip/call_cost"), "launch", launches
    with tempfile.TemporaryDirectory() as folder:
        traced = trace_into(Path(folder), *command, env=variables)
        row(traced.report["kernels"], count=launches)
    return float(traced.stdout) - float(run(*command, env=variables).stdout)


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench hip", description=__doc__)
    parser.add_argument("--launches", type=int, default=10_000_000)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    # In turn, so that a slow spell of the machine falls on all alike.
    rounds = [
        [added_ns(variables, arguments.launches) for variables in CASES.values()]
        for _ in range(arguments.rounds)
    ]
    print(f"{'ns added':24}{'median':>8}{'least':>8}{'target':>8}")
    for title, times in zip(CASES, zip(*rounds)):
        print(f"{title:24}{statistics.median(times):8.0f}{min(times):8.0f}{LIMIT_NS:8}")
    return int(any(statistics.median(times) > LIMIT_NS for times in zip(*rounds)))


if __name__ == "__main__":
    sys.exit(main())
