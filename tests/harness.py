"""Runs programs with and without gputrace, and reads their reports."""

import json
import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("GPUTRACE_BUILD", ROOT / "build")).resolve()
# Another build of the product, such as a sanitized one, can be put under test.
PRODUCT = Path(os.environ.get("GPUTRACE_PRODUCT", BUILD)).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "gputrace"
LIBRARY = PRODUCT / "lib/libgputrace.so"
COMMAND = PRODUCT / "bin/gputrace"
# A sanitized library needs its runtime loaded first.
PRELOAD = f"{os.environ.get('GPUTRACE_SANITIZER_RUNTIME', '')} {LIBRARY}".strip()


class ProgramFailed(Exception):
    """Not an AssertionError, so that a test which is marked `timed` is not run again for it."""


def built(path):
    """A program or driver from tests/, such as built("apis/opencl/books")."""
    return BUILD / "tests" / path


def environment(extra=None):
    """Ours without gputrace's variables, plus `extra`, in which None unsets."""
    kept = {name: value for name, value in os.environ.items() if not name.startswith("GPUTRACE_")}
    merged = kept | (extra or {})
    return {name: str(value) for name, value in merged.items() if value is not None}


def run(*command, env=None, timeout=120, **options):
    return subprocess.run(
        [str(word) for word in command],
        env=environment(env),
        timeout=timeout,
        capture_output=True,
        text=True,
        errors="backslashreplace",
        check=False,
        **options,
    )


def gputrace(*arguments, **options):
    return run(COMMAND, *arguments, **options)


def report_of(*paths):
    result = gputrace("report", *paths, "--format", "json")
    if result.returncode:
        raise ProgramFailed(result.stderr)
    return json.loads(result.stdout)


def row(table, **wanted):
    """The one row of a report's table that has these values."""
    rows = [each for each in table if wanted.items() <= each.items()]
    assert len(rows) == 1, f"{len(rows)} rows with {wanted} in {table}"
    return rows[0]


def line_of(source, marker):
    """The number of the one line that holds `marker` in a file below tests/."""
    lines = (ROOT / "tests" / source).read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if marker in line]
    return number


@dataclass
class Traced:
    returncode: int
    stdout: str
    stderr: str
    directory: Path

    @property
    def profiles(self):
        return sorted(self.directory.glob("*.gputrace"))

    @cached_property
    def report(self):
        assert self.profiles, f"no profile; status {self.returncode}: {self.stderr}"
        return report_of(self.directory)

    @property
    def gaps(self):
        return {gap["code"] for gap in self.report["gaps"]}


def trace_into(directory, *command, env=None, status=0, **options):
    """Runs under a bare LD_PRELOAD and checks the exit status, unless that is given as None."""
    variables = {"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": directory} | (env or {})
    result = run(*command, env=variables, **options)
    if status not in (None, result.returncode):
        raise ProgramFailed(f"status {result.returncode}: {result.stderr}")
    return Traced(result.returncode, result.stdout, result.stderr, Path(directory))
