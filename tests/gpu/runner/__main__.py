import argparse
import fnmatch
import gzip
import sys
import tarfile
import tempfile
import textwrap
import time
import traceback
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol, TextIO

from .cases import FRAMEWORKS, PROGRAMS
from .host import BUNDLE, STATUS_SKIPPED, Failed, Host, Skipped
from .measurements import ESTIMATES, MEASUREMENTS, Devices, Latency


class Check(Protocol):
    @property
    def name(self) -> str: ...

    def check(self, host: Host, folder: Path) -> str:
        """Returns what to print, or raises Failed or Skipped."""


# Each with the number of checks that run at once: what is timed has the GPU to itself.
STAGES: list[tuple[int, Sequence[Check]]] = [
    (1, [Devices(), *MEASUREMENTS, *ESTIMATES, *PROGRAMS]),
    (6, FRAMEWORKS),
    (1, [Latency()]),
]
NAMES = [check.name for _, checks in STAGES for check in checks]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./dev test-gpu", epilog=f"cases: {', '.join(NAMES)}")
    parser.add_argument("cases", nargs="*", default=["*"], help="names, or patterns like 'pyt*'")
    parser.add_argument("--results", type=Path, default=Path("gpu-results"))
    parser.add_argument("--python", default="python3", help="the one that has the frameworks")
    parser.add_argument("--seconds", type=float, default=540, help="for all cases together")
    arguments = parser.parse_args()
    for pattern in arguments.cases:
        if not fnmatch.filter(NAMES, pattern):
            parser.error(f"no case is named {pattern}; there are {', '.join(NAMES)}")
    return arguments


def attempt(check: Check, host: Host, work: Path) -> tuple[str, str]:
    folder = work / check.name
    folder.mkdir()
    start = time.monotonic()
    try:
        verdict, details = "ok", check.check(host, folder)
    except Skipped as why:
        verdict, details = "skipped", str(why)
    except Failed as why:
        verdict, details = "FAILED", str(why)
    except Exception:  # time on a GPU is scarce, so the other cases still run
        verdict, details = "FAILED", traceback.format_exc()
    heading = f"{verdict:<8}{check.name} ({time.monotonic() - start:.1f} s)"
    return verdict, f"{heading}\n{textwrap.indent(details, ' ' * 8)}".rstrip()


def save(folder: Path, archive: Path) -> None:
    """As a gzip member of its own, so that a run that is cut short keeps what it has."""
    with gzip.open(archive, "ab") as stream:
        members = tarfile.TarFile(mode="w", fileobj=stream)
        members.add(folder, f"./{folder.name}")  # never closed, which would mark the end


def run_stages(
    host: Host, patterns: list[str], work: Path, summary: TextIO, archive: Path
) -> Counter[str]:
    def say(text: str) -> None:
        for stream in (sys.stdout, summary):
            print(text, file=stream, flush=True)

    say(f"gputrace {(BUNDLE / 'version').read_text().strip()}")
    verdicts: Counter[str] = Counter()
    for width, checks in STAGES:
        chosen = [each for each in checks if any(fnmatch.fnmatch(each.name, p) for p in patterns)]
        with ThreadPoolExecutor(width) as pool:
            outcomes = pool.map(lambda check: attempt(check, host, work), chosen)
            for check, (verdict, text) in zip(chosen, outcomes):
                verdicts[verdict] += 1
                say(text)
                save(work / check.name, archive)
    say(f"{verdicts['ok']} ok, {verdicts['FAILED']} failed, {verdicts['skipped']} skipped")
    return verdicts


def main() -> int:
    arguments = parse_arguments()
    host = Host(arguments.python, arguments.seconds)
    listing = host.gputrace_json("devices")
    if not any(device["api"] == "cuda" for device in listing["devices"]):
        print("Skipped: this host has no NVIDIA GPU.")
        print(
            *(f"  {gap['why']}" for gap in listing["gaps"] if "cuda" in str(gap).lower()), sep="\n"
        )
        return STATUS_SKIPPED
    arguments.results.mkdir(parents=True, exist_ok=True)
    archive = arguments.results / "saved.tar.gz"
    archive.unlink(missing_ok=True)
    with (
        tempfile.TemporaryDirectory() as work,
        open(arguments.results / "summary.txt", "w") as summary,
    ):
        verdicts = run_stages(host, arguments.cases, Path(work), summary, archive)
    print(f"The summary, the profiles and CUPTI's buffers are in {arguments.results}")
    return 1 if verdicts["FAILED"] else 0 if verdicts["ok"] else STATUS_SKIPPED


if __name__ == "__main__":
    sys.exit(main())
