"""docs/walkthrough.md, step by step."""

import json
import re
import shutil

import pytest

from harness import ROOT, built, gputrace, run

pytestmark = pytest.mark.timed

FAULTS = {"leak", "recompilation", "wait_per_launch", "small_copies", "repeated_upload"}
HASHING = {"GPUTRACE_HASH_COPIES": 1}


def test_from_report_to_fix_to_diff_to_check(trace, tmp_path):
    before = trace(built("reports/findings/heat"), env=HASHING)
    findings = before.report["findings"]
    assert {each["rule"] for each in findings} - {"idle_device", "cpu_fallback"} == FAULTS
    assert findings[0]["rule"] == "leak"
    page = (ROOT / "docs/walkthrough.md").read_text()
    for frame in (each["stack"][0] for each in findings if each["rule"] in FAULTS):
        assert re.search(rf"at {frame['function']} \(\S*heat\.c:{frame['line']}\)", page)

    shutil.copy(ROOT / "examples/heat.c", tmp_path)
    patch = ROOT / "examples/heat.patch"
    assert patch.read_text().split("\n", 2)[2] in page
    assert run("git", "apply", patch, cwd=tmp_path).returncode == 0
    assert run("cc", "-g", "heat.c", "-o", "heat", "-lOpenCL", cwd=tmp_path).returncode == 0
    after = trace(tmp_path / "heat", env=HASHING)
    assert after.stdout == before.stdout

    diff = json.loads(gputrace("diff", before.directory, after.directory, "-f", "json").stdout)
    gone = {
        c["key"].split()[0] for c in diff["changes"] if c["table"] == "findings" and not c["new"]
    }
    assert gone >= FAULTS

    gate = ["--baseline", after.directory, "--fail-on", ",".join(FAULTS)]
    assert gputrace("check", after.directory, *gate).returncode == 0
    assert gputrace("check", before.directory, *gate).returncode == 1
