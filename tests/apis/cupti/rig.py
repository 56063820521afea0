"""Runs scripts on the test driver and the stand-in for CUPTI."""

import sys
import textwrap

import pytest

from harness import CACHE, ROOT, built

DRIVER = built("drivers/cuda")
VENDOR_RELEASES = ["11.8", "12.6", "12.8", "13.2", "13.5"]
RELEASES = ["13.0", *(pytest.param(each, marks=pytest.mark.vendor) for each in VENDOR_RELEASES)]


def real_cupti(release="13.0"):
    (library,) = (CACHE / f"cupti-{release}").glob("nvidia/*/lib/libcupti.so.*")
    return library


def variables(release="13", **more):
    return {
        "LD_LIBRARY_PATH": f"{DRIVER}:{built('apis/cupti') / release}",
        "STAND_IN_CUPTI_REAL": real_cupti(),
    } | more


# As under `gputrace run`.
LAUNCHED = {"GPUTRACE_LAUNCHED": 1}


def script(text):
    """The command that runs `text` with all that program.py defines."""
    start = (
        f"import sys; sys.path.append({str(ROOT / 'tests/apis/cupti')!r}); from program import *\n"
    )
    return sys.executable, "-BIS", "-c", start + textwrap.dedent(text)


def why(result, code):
    (text,) = [gap["why"] for gap in result.report["gaps"] if gap["code"] == code]
    return text


def timed_kernels(result):
    return {row["name"]: row["timed"] for row in result.report["kernels"]}
