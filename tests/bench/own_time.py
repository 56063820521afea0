"""The processor time that gputrace itself takes in real programs, as perf samples it.

It is that of the library's own code on the program's threads, and all that its background threads
do. What a driver spends on our events is not in it; programs.py shows that.
"""

import statistics
import sys
import tempfile
from pathlib import Path

from apis.opencl.real_programs import HASHCAT
from apis.pytorch.rig import PROGRAMS, PYTHON, on_stand_ins
from bench.report_cost import cost_of
from harness import CACHE, PRELOAD, ROOT, run

HERTZ, ROUNDS = 4000, 3
Command = list[object]
Variables = dict[str, object]


def own_share(command: Command, variables: Variables, scratch: Path) -> tuple[float, float, float]:
    """The run's seconds, and the shares of them on the program's threads and on ours."""
    samples = scratch / "perf.data"
    traced = ["env", f"LD_PRELOAD={PRELOAD}", f"GPUTRACE_DIR={scratch}", *command]
    record = ["perf", "record", "-q", "-B", "-e", "cpu-clock", "-F", HERTZ, "-o", samples]
    result = run(*record, *traced, env=variables)
    if not any(scratch.glob("*.gputrace")):
        sys.exit(f"{command[0]} failed: {result.stderr}")
    script = run("perf", "script", "-i", samples, "-F", "comm,time,ip,dso").stdout
    rows = [line.split() for line in script.splitlines()]
    times = [float(row[-3].rstrip(":")) for row in rows if row[-3].endswith(":")]
    seconds = max(times) - min(times)
    background = sum(row[0].startswith("gputrace") for row in rows)
    inline = sum("libgputrace" in row[-1] and not row[0].startswith("gputrace") for row in rows)
    return seconds, inline / HERTZ / seconds, background / HERTZ / seconds


def main() -> None:
    training: Variables = {**on_stand_ins("new"), "TEST_CUDA_KERNEL_US": 100}
    programs: list[tuple[str, Command, Variables]] = [
        ("hashcat", [*HASHCAT], {}),
        ("  for longer", [*HASHCAT[:-1], "?l?l?l?l?l?d"], {}),
        (
            "OpenMM",
            [PYTHON, ROOT / "tests/bench/scripts/water.py", 500],
            {"PYTHONPATH": CACHE / "openmm/site-packages"},
        ),
        ("PyTorch", [PYTHON, PROGRAMS / "train.py", "long"], training),
    ]
    print(f"{'own time':12}{'run':>8}{'in calls':>10}{'background':>12}{'in all':>8}{'report':>9}")
    for name, command, variables in programs:
        run(*command, env=variables)  # fills the caches of compiled kernels
        rounds = []
        for _ in range(ROUNDS):
            with tempfile.TemporaryDirectory() as scratch:
                shares = own_share(command, variables, Path(scratch))
                rounds.append((*shares, cost_of(Path(scratch), "text").seconds))
        seconds, inline, background, report = map(statistics.median, zip(*rounds))
        print(
            f"{name:12}{seconds:6.1f} s{inline:10.2%}{background:12.2%}"
            f"{inline + background:8.2%}{report:7.2f} s",
            flush=True,
        )
    print("targets: under 1% in all, and a report within 1 s")


if __name__ == "__main__":
    main()
