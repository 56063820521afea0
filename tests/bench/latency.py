"""The latency probe on PoCL, beside this processor's cache sizes and a plain C chase."""

import json
import sys
import time
from pathlib import Path
from statistics import median
from typing import Any

from harness import built, gputrace, run

MOST_SIZE_RATIO = 2.0
MOST_DISAGREEMENT = 0.25
MOST_SECONDS = 30.0
ROUNDS = 5


def data_cache_sizes() -> dict[str, int]:
    sizes = {}
    for cache in Path("/sys/devices/system/cpu/cpu0/cache").glob("index*"):
        level, kind, size = (
            (cache / name).read_text().strip() for name in ("level", "type", "size")
        )
        if kind != "Instruction":
            sizes[f"L{level}"] = int(size.removesuffix("K")) << 10
    return sizes


def json_from(*arguments: str) -> Any:
    result = gputrace(*arguments, "--format", "json")
    if result.returncode:
        sys.exit(result.stderr)
    return json.loads(result.stdout)


def inner_point(points: list[Any], above: int, level: Any) -> Any:
    """The middle point of a level: at its edges the placement of pages decides."""
    inside = [point for point in points if above < point["range_bytes"] <= level["up_to_bytes"]]
    return inside[len(inside) // 2]


def compare(device: str, point: Any) -> tuple[float, float]:
    """The probe's and the plain chase's nanoseconds, by turns, since a machine's speed drifts."""
    stride, size = str(point["stride_bytes"]), str(point["range_bytes"])
    probe, plain = [], []
    for _ in range(ROUNDS):
        probe.append(json_from("latency", "--device", device, "--range", size)["points"][0]["ns"])
        plain.append(float(run(built("command/latency/plain_chase"), stride, size).stdout))
    return median(probe), median(plain)


def main() -> int:
    cpu = next(each for each in json_from("devices")["devices"] if each["type"] == "cpu")
    device = f"{cpu['api']}:{cpu['device_id']}"
    began = time.monotonic()
    sweep = json_from("latency", "--device", device)
    seconds = time.monotonic() - began
    sizes = data_cache_sizes()

    print(f"{cpu['name']}: the default sweep takes {seconds:.1f} s")
    print("level     found KiB  true KiB    at KiB  probe ns  plain C ns  ratio")
    missed = sorted({"L1", "L2"} - {level["name"] for level in sweep["levels"]})
    above = 0
    for level in sweep["levels"]:
        name, found = level["name"], level["up_to_bytes"]
        point = inner_point(sweep["points"], above, level)
        above = found
        probe, plain = compare(device, point)
        ratio = probe / plain
        true = f"{sizes[name] >> 10:,}" if name in sizes else "-"
        print(
            f"{name:<8}{found >> 10:>11,}{true:>10}{point['range_bytes'] >> 10:>10,}"
            f"{probe:>10.2f}{plain:>12.2f}{ratio:>7.2f}"
        )
        if name in ("L1", "L2") and max(found / sizes[name], sizes[name] / found) > MOST_SIZE_RATIO:
            missed.append(f"the size of {name}")
        if abs(ratio - 1) > MOST_DISAGREEMENT:
            missed.append(f"the latency of {name}")
    if seconds > MOST_SECONDS:
        missed.append("the time of the sweep")
    print(f"missed: {', '.join(missed)}" if missed else "all targets met")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
