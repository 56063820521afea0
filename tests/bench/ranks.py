"""What sampling and a wrapped MPI call cost, and the report of a hung job of 10,000 ranks.

That job is copies of a real one's two profiles.
"""

import sys
import tempfile
from pathlib import Path

from apis.collectives.jobs import LAUNCHERS, findings, live_and_killed
from apis.python.interpreters import ENVIRONMENT, SYSTEM
from bench.report_cost import cost_of
from harness import PRELOAD, ROOT, built, run, trace_into
from reports.views.profiles import Profile

MOST_SAMPLING_SHARE = 0.003
MOST_ADDED_NS = 50
MOST_SECONDS, MOST_MIB, RANKS = 10, 500, 10_000


def compiled(source: str, directory: Path) -> Path:
    output = directory / Path(source).stem
    flags = ["-O2", "-g", "-w", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{ROOT}"]
    run("mpicc.mpich", *flags, ROOT / "tests/apis/collectives" / source, "-o", output, "-lOpenCL")
    return output


def sampling(directory: Path) -> bool:
    programs = {
        "C": [built("library/sampler/phases_O2"), "sleep=2000", "compute=2000"],
        "Python": [SYSTEM, ROOT / "tests/library/sampler/programs/phases.py", 4],
    }
    shares = []
    for name, command in programs.items():
        cost = trace_into(directory / name, *command, env=ENVIRONMENT).report["sampling"]
        print(f"sampling {name}: {cost['samples']} samples, {cost['share']:.2%} of one core")
        shares.append(cost["share"])
    return bool(max(shares) <= MOST_SAMPLING_SHARE)


def calls(directory: Path) -> bool:
    command = [*LAUNCHERS["mpich"].split(), "-n", 1, compiled("call_cost.c", directory)]
    bare, traced = run(*command).stdout, trace_into(directory / "calls", *command).stdout
    added = [float(ours) - float(theirs) for ours, theirs in zip(traced.split(), bare.split())]
    print(f"added to MPI_Bcast: {added[0]:.0f} ns; to MPI_Send: {added[1]:.0f} ns")
    return max(added) <= MOST_ADDED_NS


def judging(directory: Path) -> bool:
    small, large = directory / "small", directory / "large"
    large.mkdir()
    command = [*LAUNCHERS["mpich"].split(), "-n", 2, compiled("job.c", directory), 9, "stuck", 1]
    env = {"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": small}
    live_and_killed(command, small, lambda report: findings(report, "hang"), env)
    waiting, stuck = sorted(map(Profile, small.glob("*.gputrace")), key=lambda each: each["rank"])
    for rank in range(RANKS):
        profile = stuck if rank == RANKS // 2 else waiting
        profile["rank"], profile["rank_count"], profile["pid"] = rank, RANKS, 1000 + rank
        profile.set_host(f"node{rank // 8}")
        profile.path = large / f"{rank}.gputrace"
        profile.save()
    cost = cost_of(large, "text")
    print(f"a hung job of {RANKS:,} ranks: {cost.seconds:.1f} s, {cost.peak_mib:.0f} MiB")
    return cost.seconds < MOST_SECONDS and cost.peak_mib < MOST_MIB


def main() -> None:
    with tempfile.TemporaryDirectory() as directory:
        parts = [each for each in (sampling, calls, judging) if each.__name__ in sys.argv[1:]]
        missed = [
            each.__name__
            for each in parts or (sampling, calls, judging)
            if not each(Path(directory))
        ]
    if missed:
        sys.exit(f"missed: {', '.join(missed)}")


if __name__ == "__main__":
    main()
