"""What tracing adds to one small PyTorch operator under 20 Python frames, on the stand-ins.

`./dev test-vendor` installs the wheel. The operator does nothing on the device, so this is the most
that any program can see.
"""

import sys
import tempfile

from apis.pytorch.rig import PROGRAMS, PYTHON, on_stand_ins
from harness import PRELOAD, run

PROCESSES, CALLS, ROUNDS = 3, 1000, 200
MOST_ADDED = 0.10


def least_ns(variables: dict[str, object]) -> float:
    command = (PYTHON, PROGRAMS / "operator_cost.py", CALLS, ROUNDS)
    result = run(*command, env={**on_stand_ins("new"), **variables})
    if result.returncode:
        sys.exit(f"the run failed: {result.stderr}")
    return float(result.stdout)


def main() -> int:
    with tempfile.TemporaryDirectory() as profiles:
        traced: dict[str, object] = {"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": profiles}
        ways = {"untraced": {}, "no tensors": {**traced, "GPUTRACE_POOLS": "off"}, "traced": traced}
        runs = [{name: least_ns(each) for name, each in ways.items()} for _ in range(PROCESSES)]
    best = {name: min(each[name] for each in runs) for name in ways}
    print(f"{'':12}{'ns':>8}{'added':>8}")
    for name, ns in best.items():
        print(f"{name:12}{ns:8.0f}{ns / best['untraced'] - 1:8.1%}")
    print(f"target: {MOST_ADDED:.0%}")
    return best["traced"] > (1 + MOST_ADDED) * best["untraced"]


if __name__ == "__main__":
    sys.exit(main())
