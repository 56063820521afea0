"""What 30 Python frames that were seen before add to a call, on a driver that does nothing."""

import json
import sys
import tempfile
from pathlib import Path

from harness import PRELOAD, ROOT, built, run

FRAMES = 30
MOST_ADDED_NS = 1000.0


def measure(profiles: Path) -> dict[str, list[float]]:
    """For each operation, the best time without those frames and with them, in one process."""
    variables = {
        "LD_PRELOAD": PRELOAD,
        "GPUTRACE_DIR": profiles,
        "OCL_ICD_VENDORS": built("drivers/libinstant.so"),
        "PYTHONPATH": ROOT / "tests/apis/python/site-packages",
    }
    script, relay = ROOT / "tests/apis/python/scripts/cost.py", built("apis/python/librelay.so")
    result = run(sys.executable, "-B", script, relay, FRAMES, env=variables)
    if result.returncode or not any(profiles.iterdir()):
        sys.exit(f"the traced run failed: {result.stderr}")
    times: dict[str, list[float]] = json.loads(result.stdout)
    return times


def main() -> int:
    with tempfile.TemporaryDirectory() as profiles:
        times = measure(Path(profiles))
    print(f"Python {sys.version.split()[0]}, traced, ns a call")
    print(f"{'':20}{'shallow':>10}{f'{FRAMES} deeper':>12}{'added':>10}{'target':>10}")
    for name, (shallow, deep) in times.items():
        print(f"{name:20}{shallow:10.0f}{deep:12.0f}{deep - shallow:10.0f}{MOST_ADDED_NS:10.0f}")
    return any(deep - shallow > MOST_ADDED_NS for shallow, deep in times.values())


if __name__ == "__main__":
    sys.exit(main())
