"""Reports lead with the user's own Python line."""

import json
import shutil
import signal

import pytest

from apis.python.interpreters import (
    ENVIRONMENT,
    RELAY,
    SYSTEM,
    on_every_version,
    own_places,
    place,
    script,
)
from harness import CACHE, gputrace, row


def short(name, marker):
    return f"({name}:{place(name, marker)[1]})"


def line_with(text, words):
    return next(line for line in text.splitlines() if words in line)


@on_every_version
def test_sampled_calls_are_counted_at_their_own_lines(python, trace):
    traced = trace(python, script("copies.py"), env=ENVIRONMENT)
    findings = [each for each in traced.report["findings"] if each["rule"] == "small_copies"]
    assert {own_places(each["stack"])[0]: each["count"] for each in findings} == {
        place("copies.py", "# every step"): 3000,
        place("copies.py", "# two steps in three"): 2000,
    }


@on_every_version
def test_findings_and_the_summary_name_the_users_line(python, trace):
    traced = trace(python, script("leaks.py"), env=ENVIRONMENT)
    leak = row(traced.report["findings"], rule="leak")
    assert own_places(leak["stack"])[0] == place("leaks.py", "# in a worker")
    for text in traced.stderr, gputrace("report", traced.directory).stdout:
        assert f"in_thread {short('leaks.py', '# in a thread')}" in text
        assert "tinycl.py" not in text


@pytest.mark.parametrize("wheel", [False, True], ids=["debian", "wheel"])
def test_the_peaks_owners_survive_a_kill_and_need_no_source(wheel, trace, tmp_path):
    copy = shutil.copy(script("with_pyopencl.py"), tmp_path)
    installed, kill = tmp_path / "site-packages", signal.SIGKILL.value
    if wheel:
        installed.symlink_to(CACHE / "pyopencl-wheel")
    traced = trace(SYSTEM, copy, 2, kill, env={"PYTHONPATH": installed}, status=-kill)
    (tmp_path / "with_pyopencl.py").unlink()
    owners = gputrace("report", traced.directory).stdout.partition("Who owned the peak")[2]
    assert f"  load {short('with_pyopencl.py', '# the weights')}" in line_with(owners, "88.9%")
    assert f"  step {short('with_pyopencl.py', '# the history')}" in line_with(owners, "11.1%")


def test_diff_names_the_line_that_grew(trace):
    old, new = (trace(SYSTEM, script("with_pyopencl.py"), steps, 0) for steps in (2, 5))
    grown = f"step {short('with_pyopencl.py', '# the history')}"
    text = gputrace("diff", old.directory, new.directory).stdout
    assert grown in text
    assert "load (" not in text
    result = gputrace("diff", old.directory, new.directory, "--format", "json")
    changes = json.loads(result.stdout)["changes"]
    change = row([each for each in changes if each["table"] == "allocations"], field="count")
    assert (change["old"], change["new"]) == (2, 5)
    assert grown in change["key"]


def test_a_fallback_to_the_cpu_is_shown_at_a_python_line(trace):
    findings = trace(SYSTEM, script("falls_back.py"), RELAY).report["findings"]
    stack = row(findings, rule="cpu_fallback")["stack"]
    assert own_places(stack)[0] == place("falls_back.py", "# the context")
