"""What gputrace adds to whole programs: wall time, memory, and the time to report."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from apis.opencl.real_programs import FFMPEG, HASHCAT
from harness import COMMAND, PRELOAD, built, environment

TRACED = {"LD_PRELOAD": PRELOAD}
INSTANT = {"OCL_ICD_VENDORS": str(built("drivers/libinstant.so"))}
Command = list[str]
Variables = dict[str, str]


def wall_ms(command: Command, variables: Variables) -> float:
    env = environment(variables)
    start = time.perf_counter()
    status = subprocess.call(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    if status not in (0, 1):  # hashcat's, for a password that it did not find
        sys.exit(f"{command[0]} ended with status {status}")
    return (time.perf_counter() - start) * 1e3


def compare(
    command: Command, first: Variables, second: Variables, pairs: int
) -> tuple[float, float]:
    """The first's median time, and the median of what the second adds to its neighbour in time."""
    wall_ms(command, first)  # fills the caches of compiled kernels
    times = []
    for pair in range(pairs):
        step = -1 if pair % 2 else 1
        times.append([wall_ms(command, variables) for variables in [first, second][::step]][::step])
    return statistics.median(a for a, _ in times), statistics.median(b - a for a, b in times)


def peak_kib(command: Command, variables: Variables) -> int:
    """GNU time forks a small process; a child of ours would start with this one's peak."""
    timed = ["time", "-f", "%M", "env", *(f"{name}={value}" for name, value in variables.items())]
    result = subprocess.run([*timed, *command], capture_output=True, text=True, check=True)
    return int(result.stderr.split()[-1])


def newest_profile() -> Path:
    return max(Path().glob("*.gputrace"), key=os.path.getmtime)


def show(title: str, figure: str, target: str) -> None:
    print(f"{title:38}{figure:>34}   {target}", flush=True)


def main() -> None:
    clblast = [str(built("bench/clblast_client"))]
    for name, command, pairs in [
        ("hashcat", HASHCAT, 21),
        ("ffmpeg", FFMPEG, 41),
        ("CLBlast", clblast, 15),
    ]:
        bare, added = compare(command, {}, TRACED, pairs)
        show(name, f"{added:+.1f} ms on {bare:.0f} ms, {added / bare:+.1%}", "under 2%")
        profile = newest_profile()
        reading = statistics.median(
            wall_ms([str(COMMAND), "report", str(profile)], {}) for _ in range(9)
        )
        show(
            "  its profile, and report on it",
            f"{profile.stat().st_size >> 10} KiB, {reading:.0f} ms",
            "under 1 MiB, 100 ms",
        )

    show(
        "a process with no GPU call",
        f"{compare(['/bin/true'], {}, TRACED, 1001)[1]:+.2f} ms",
        "under 0.5 ms",
    )

    program = str(built("bench/call_cost"))
    quiet = INSTANT | TRACED | {"GPUTRACE_SUMMARY": "off"}
    summary = compare([program, "alloc", "1000"], quiet, INSTANT | TRACED, 201)[1]
    show("the summary at exit", f"{summary:+.2f} ms", "under 20 ms")

    for operation in ("launch", "alloc"):
        for millions in (1, 10):
            command = [program, operation, str(millions * 1_000_000)]
            added_kib = peak_kib(command, INSTANT | TRACED) - peak_kib(command, INSTANT)
            figure = f"{added_kib / 1024:+.1f} MiB, {newest_profile().stat().st_size >> 10} KiB"
            show(f"memory, profile: {millions} million x {operation}", figure, "under 4 MiB, 1 MiB")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        main()
