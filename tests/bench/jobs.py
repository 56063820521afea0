"""`gputrace jobs` on 100,000 profiles: time and peak memory, with the files in the page cache.

They are copies of one real profile. Each job has a directory, and eight ranks share a host.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from harness import COMMAND, built, trace_into
from reports.basics.profile_file import ProfileFile

PROFILES = int(sys.argv[1]) if sys.argv[1:] else 100_000
MOST_SECONDS = 10.0 * PROFILES / 100_000
MOST_MIB = 200.0
FORMATS_BY_RANKS = {1: ["text", "json", "csv"], 8: ["text"], PROFILES: ["text"]}


def write_profiles(model: Path, ranks: int, directory: Path) -> None:
    profile = ProfileFile(model)
    profile.set(host=profile.add_text("node00000"), rank_count=ranks)
    # Without the spare room, which is never read, the copies take half the disk.
    profile.set(file_size=profile["used"]).bytes[profile["used"] :] = b""
    host_at = profile.bytes.rindex(b"node00000")
    for number in range(PROFILES):
        job, rank = divmod(number, ranks)
        profile.write(host_at, "9s", b"node%05d" % (number // 8))
        profile.set(job=job + 1, run=number + 1, rank=rank, pid=number)
        profile.set(start_unix_ns=profile["start_unix_ns"] + 1000)
        profile.save(directory / f"user{job % 100}/{job}/solver.{number}.gputrace")


def cost_of(directory: Path, form: str, jobs: int) -> tuple[float, float, float]:
    """Seconds of wall time and of CPU time, and MiB."""
    timed = ["/usr/bin/time", "--format=%e %U %S %M"]
    command = [*timed, str(COMMAND), "jobs", str(directory), "--format", form]
    result = subprocess.run(command, capture_output=True, check=True)
    if not 0 < result.stdout.count(b"\n") - jobs <= 2:
        sys.exit("it did not print one line a job")
    wall, user, system, peak_kib = map(float, result.stderr.split())
    return wall, user + system, peak_kib / 1024


def main() -> None:
    print(f"{'ranks a job':>11} {'format':6} {'seconds':>8} {'CPU':>6} {'MiB':>6}")
    holds = True
    with tempfile.TemporaryDirectory() as traced:
        (model,) = trace_into(traced, built("reports/views/solver"), 100).profiles
        for ranks, formats in FORMATS_BY_RANKS.items():
            with tempfile.TemporaryDirectory() as directory:
                write_profiles(model, ranks, Path(directory))
                for form in formats:
                    seconds, cpu, mib = cost_of(Path(directory), form, -(-PROFILES // ranks))
                    print(f"{ranks:11} {form:6} {seconds:8.2f} {cpu:6.2f} {mib:6.1f}", flush=True)
                    holds &= seconds < MOST_SECONDS and mib < MOST_MIB
    if not holds:
        sys.exit(f"missed: under {MOST_SECONDS} s and {MOST_MIB} MiB")


if __name__ == "__main__":
    main()
