"""What timing by events costs on the CUDA test driver, and whether memory stays flat."""

import argparse
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import PRELOAD, built, environment, report_of

EVENT_NS = 2000  # about what recording one takes on a GPU
MOST_SHARE = 0.003
STARTING_ALLOWANCE_NS = 10e6
MOST_GROWTH_KIB = 2048  # tables of a fixed size are still being touched


@dataclass
class Run:
    ns: float
    resident_kib: int
    profile_bytes: int
    timed: int


def launch(count: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        variables = {
            "LD_PRELOAD": PRELOAD,
            "GPUTRACE_DIR": folder,
            "GPUTRACE_SUMMARY": "off",
            "GPUTRACE_DEVICE_TIME": "sampled",
            "TEST_CUDA_EVENT_NS": EVENT_NS,
        }
        command = [str(built("apis/cuda/call_cost")), "launch", str(count)]
        child = subprocess.Popen(command, env=environment(variables), stdout=subprocess.PIPE)
        _, status, usage = os.wait4(child.pid, 0)
        (kernel,) = report_of(folder)["kernels"]
        if status or kernel["count"] != count or not child.stdout:
            sys.exit(f"status {status}, and {kernel['count']} launches counted")
        size = sum(path.stat().st_size for path in Path(folder).iterdir())
        return Run(float(child.stdout.read()) * count, usage.ru_maxrss, size, kernel["timed"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--launches", type=int, default=100_000_000)
    launches = parser.parse_args().launches
    print("   launches  seconds   timed  share in events  resident KiB  profile KiB")
    runs = []
    for count in (launches // 10, launches):
        runs.append(run := launch(count))
        print(
            f"{count:>11,}{run.ns / 1e9:>9.1f}{run.timed:>8,}"
            f"{2 * EVENT_NS * run.timed / run.ns:>17.2%}"
            f"{run.resident_kib:>14,}{run.profile_bytes >> 10:>13,}"
        )
    short, long = runs
    targets = {
        "the budget": 2 * EVENT_NS * long.timed <= MOST_SHARE * long.ns + STARTING_ALLOWANCE_NS,
        "flat memory": long.resident_kib - short.resident_kib <= MOST_GROWTH_KIB,
        "a flat profile": long.profile_bytes <= short.profile_bytes,
    }
    missed = [name for name, met in targets.items() if not met]
    print(f"missed: {', '.join(missed)}" if missed else "all targets met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
