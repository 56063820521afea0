"""What the tests of the packages share."""

import json

from harness import run

REAL_PROGRAM = "clpeak", "--kernel-latency"
ITS_LAUNCHES = 20002
POCL = {"OCL_ICD_VENDORS": "pocl.icd"}


def succeed(*command, **options):
    result = run(*command, timeout=1800, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result


def fresh_venv(path, *pip_arguments, **options):
    succeed("/usr/bin/python3", "-m", "venv", path)
    succeed(path / "bin/pip", "install", *pip_arguments, cwd=path, **options)


def report_by(*command, of):
    return json.loads(succeed(*command, "report", of, "--format", "json").stdout)


def launches_by(*command, of):
    return report_by(*command, of=of)["total"]["memory"]["kernel_submissions"]
