"""Figures that are printed beside an aim or a published value, and fail only if there are none."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .expectations import Report
from .host import Failed, Host

# A random chain on an H100 PCIe at 1,755 MHz: 34, 265 and 652 cycles.
PUBLISHED_NS = {"L1": 19, "L2": 151, "memory": 372}
PUBLISHED_SOURCE = "H100 PCIe, from RRZE's gpu-benches (gpu-latency)"


# Each way's GPUTRACE_DEVICE_TIME, and the prelude that its program is given.
WAYS = {
    "untraced": (None, []),
    "no device times": ("off", []),
    "events": ("sampled", []),
    "CUPTI": ("on", []),
    "CUPTI spent, events": ("on", ["spent"]),
    "CUPTI finalised, events": ("on", ["finalised"]),
}
EXPECTED_GAPS = {"device_time_off", "graph_timed_whole", "cupti_yielded", "cuda_dependent_launch"}


@dataclass(frozen=True)
class Overhead:
    """Its command prints the nanoseconds of one operation."""

    name: str
    command: str
    modules: Sequence[str]
    rounds: int

    def measure(self, host: Host, command: list[object], folder: Path, way: str) -> float:
        mode, prelude = WAYS[way]
        profiles = folder / way.replace(",", "").replace(" ", "-")
        variables = host.variables(self.modules, profiles if mode else None)
        output = host.run([*command, *prelude], variables | {"GPUTRACE_DEVICE_TIME": mode or ""})
        gaps = host.gputrace_json("report", profiles)["gaps"] if mode else []
        if unexpected := [gap["why"] for gap in gaps if gap["code"] not in EXPECTED_GAPS]:
            raise Failed("\n".join(unexpected))
        return float(output.stdout)

    def check(self, host: Host, folder: Path) -> str:
        command = host.command(self.command.split(), self.modules)
        runs: dict[str, list[float]] = {}
        faults: dict[str, str] = {}
        for way in list(WAYS) * self.rounds:
            try:
                if way not in faults:
                    ns = self.measure(host, command, folder, way)
                    runs.setdefault(way, []).append(ns)
            except Failed as why:  # the other ways still say something
                faults[way] = f"{way}: {why}"
            (folder / "nanoseconds.json").write_text(json.dumps(runs))
        table = overhead_table(runs) if "untraced" in runs else ""
        if faults:
            raise Failed("\n".join([table, *faults.values()]))
        return f"{table}\nthe least of {self.rounds} runs each; the aim for a long run: under 1%"


@dataclass(frozen=True)
class Estimates:
    """The times that events give for a program's kernels, beside CUPTI's."""

    name: str
    command: str
    modules: Sequence[str]

    def check(self, host: Host, folder: Path) -> str:
        command, reports = host.command(self.command.split(), self.modules), []
        for mode in ("on", "sampled"):
            host.run(
                command,
                host.variables(self.modules, folder / mode) | {"GPUTRACE_DEVICE_TIME": mode},
            )
            reports.append(host.gputrace_json("report", folder / mode))
        return estimate_table(*reports)


def estimate_table(exact: Report, sampled: Report) -> str:
    by_name = {row["name"]: row for row in sampled["kernels"]}
    lines = [f"{'us a launch: CUPTI':>18}{'events':>10}{'timed':>8}  kernel"]
    for row in exact["kernels"][:12]:
        other = by_name[row["name"]]
        means = [1000 * (each["time_ms"] or math.nan) / each["count"] for each in (row, other)]
        lines.append(f"{means[0]:>18.2f}{means[1]:>10.2f}{other['timed']:>8}  {row['name'][:60]}")
    busy = [each["devices"][0]["busy_ms"] for each in (exact, sampled)]
    return "\n".join(
        [*lines, f"busy for {busy[0]:.1f} ms by CUPTI, and {busy[1]:.1f} ms by events"]
    )


def overhead_table(runs: dict[str, list[float]]) -> str:
    bare = min(runs["untraced"])
    return "\n".join(
        f"{way:<28}{min(ns):>14,.0f} ns{min(ns) - bare:>+12,.0f} ns{min(ns) / bare - 1:>+9.1%}"
        for way, ns in runs.items()
    )


class Devices:
    name = "devices"

    def check(self, host: Host, folder: Path) -> str:
        listing = host.gputrace_json("devices")
        (folder / "devices.json").write_text(json.dumps(listing, indent=1))
        gpus = [device for device in listing["devices"] if device["api"] == "cuda"]
        needed = ("name", "compute_capability", "total_global_memory", "multiprocessor_count")
        if unknown := [key for device in gpus for key in needed if not device[key]]:
            raise Failed(f"no value for {', '.join(unknown)}")
        return host.gputrace("devices").rstrip()


class Latency:
    name = "latency"

    def check(self, host: Host, folder: Path) -> str:
        result = host.gputrace_json("latency", "--device", "cuda:0")
        (folder / "latency.json").write_text(json.dumps(result, indent=1))
        if len(result["levels"]) < 2:
            raise Failed(f"fewer than two plateaus: {result['levels']}")
        return plateau_table(result["levels"])


def plateau_table(levels: Sequence[dict[str, object]]) -> str:
    lines = [f"{'level':<8}{'up to, bytes':>16}{'ns':>8}{'published':>11}"]
    for level in levels:
        size = f"{level['up_to_bytes']:,}" if level["up_to_bytes"] else "-"
        published = PUBLISHED_NS.get(str(level["name"]), "-")
        lines.append(f"{level['name']:<8}{size:>16}{level['ns']:>8.0f}{published:>11}")
    return "\n".join([*lines, f"published: {PUBLISHED_SOURCE}"])


MEASUREMENTS = [
    Overhead("overhead-launch", "costs launch", (), 2),
    Overhead("overhead-graph", "costs graph", (), 2),
    Overhead("overhead-pytorch", "step_cost.py", ("torch",), 1),
]
ESTIMATES = [
    Estimates("estimates", "lengths", ()),
    Estimates("estimates-pytorch", "libraries.py convolutions", ("torch",)),
]
