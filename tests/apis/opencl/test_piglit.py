"""Piglit's tests of the OpenCL API, many of them of its errors, end as they do untraced."""

import re

import pytest

from apis.opencl.real_programs import POCL_7
from harness import CACHE, run

pytestmark = pytest.mark.vendor


def test_same_results(trace, tmp_path):
    (folder,) = (CACHE / "piglit/usr/lib").glob("*/piglit")
    env = POCL_7 | {"LD_LIBRARY_PATH": folder / "lib"}

    def outcome(result):
        return result.returncode, re.findall(r"PIGLIT: .*", result.stdout)

    bare, traced = {}, {}
    for program in sorted(folder.glob("bin/cl-api-*")):
        bare[program.name] = outcome(run(program, env=env, cwd=tmp_path))
        traced[program.name] = outcome(trace(program, env=env, status=None))
    assert sum('"result": "pass"' in "".join(lines) for _, lines in bare.values()) >= 30
    assert traced == bare
