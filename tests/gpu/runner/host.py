"""Runs things from the bundle on the GPU host."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Optional

from .expectations import Report

BUNDLE = Path(__file__).resolve().parent.parent
STATUS_SKIPPED = 77
SECONDS_PER_RUN = 60


class Skipped(Exception):
    """The host lacks something."""


class Failed(Exception):
    pass


def joined(*paths: object) -> str:
    return ":".join(str(path) for path in paths if path)


class Host:
    def __init__(self, python: str, seconds: float):
        self.python = shutil.which(python)
        self.deadline = time.monotonic() + seconds
        self.environment = {
            name: value for name, value in os.environ.items() if not name.startswith("GPUTRACE_")
        }
        # `run` has put our own libraries first, for this interpreter alone.
        self.libraries = os.environ["LD_LIBRARY_PATH"].partition(":")[2]

    def run(
        self, command: Sequence[object], env: Mapping[str, object], status: int = 0
    ) -> subprocess.CompletedProcess[str]:
        variables = {**self.environment, "LD_LIBRARY_PATH": self.libraries, **env}
        try:
            result = subprocess.run(
                [str(word) for word in command],
                env={name: str(value) for name, value in variables.items()},
                timeout=max(0, min(SECONDS_PER_RUN, self.deadline - time.monotonic())),
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="backslashreplace",
                check=False,
            )
        except subprocess.TimeoutExpired as expired:
            raise Failed(f"out of time\n{(expired.stderr or b'')[-2000:]!r}") from None
        if result.returncode == STATUS_SKIPPED:
            raise Skipped(result.stderr.strip().rpartition("\n")[2])
        if result.returncode != status:
            raise Failed(
                f"status {result.returncode}\n{result.stdout[-1000:]}{result.stderr[-3000:]}"
            )
        return result

    def gputrace(self, *arguments: object) -> str:
        libraries = joined(self.libraries, BUNDLE / "libraries")
        return self.run([BUNDLE / "gputrace", *arguments], {"LD_LIBRARY_PATH": libraries}).stdout

    def gputrace_json(self, *arguments: object) -> Report:
        report: Report = json.loads(self.gputrace(*arguments, "--format", "json"))
        return report

    def command(self, words: Sequence[str], modules: Sequence[str]) -> list[object]:
        """A program of the bundle or, if it needs modules, a script for the host's Python."""
        if not modules:
            return [BUNDLE / "programs" / words[0], *words[1:]]
        if not self.python:
            raise Skipped(f"this host has no Python, and so no {modules[0]}")
        for module in modules:
            probe = f"import importlib.util as u; print(u.find_spec({module!r}) is not None)"
            if self.run([self.python, "-c", probe], {}).stdout.strip() != "True":
                raise Skipped(f"this host has no {module}")
        return [self.python, "-B", BUNDLE / "frameworks" / words[0], *words[1:]]

    def variables(self, modules: Sequence[str], profiles: Optional[Path]) -> dict[str, object]:
        """Traced, as by `gputrace run`, if there is a place for profiles.

        Frameworks keep to the host's own CUDA.
        """
        variables: dict[str, object] = {}
        if not modules:
            variables["LD_LIBRARY_PATH"] = joined(
                self.libraries, BUNDLE / "cuda", BUNDLE / "libraries", "/usr/local/cuda/lib64"
            )
        if profiles:
            variables |= {"LD_PRELOAD": BUNDLE / "libgputrace.so", "GPUTRACE_DIR": profiles}
            variables |= {"GPUTRACE_LAUNCHED": 1, "GPUTRACE_SUMMARY": "off"}
        return variables
