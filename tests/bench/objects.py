"""What tracking an object adds to the calls that make and end it, beyond counting those calls."""

import sys
import tempfile
from pathlib import Path

from harness import built, run, trace_into

LIMIT_NS = 25


def main() -> int:
    program = built("reports/findings/object_cost")
    with tempfile.TemporaryDirectory() as directory:
        result = trace_into(Path(directory), program)
        if not result.report["objects"]:
            raise SystemExit("no object was tracked")
    traced = result.stdout.split()
    bare = run(program).stdout.split()
    plain, making, ending = (float(traced[i]) - float(bare[i]) for i in range(3))
    print(f"a plain call  {plain:5.1f} ns")
    print(f"making one    {making - plain:5.1f} ns more; the aim is {LIMIT_NS}")
    print(f"ending one    {ending - plain:5.1f} ns more")
    return 0 if making - plain <= LIMIT_NS else 1


if __name__ == "__main__":
    sys.exit(main())
