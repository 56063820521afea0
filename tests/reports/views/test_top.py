import contextlib
import os
import re
import shlex
import subprocess
import time

import pytest

from harness import COMMAND, PRELOAD, built, environment, gputrace, line_of, report_of, run
from library.safety.apis import ON_NETWORK
from reports.views.profiles import Profile
from reports.views.puppets import running_puppet
from reports.views.timeline import Timeline

pytestmark = pytest.mark.timed

SOLVER = built("reports/views/solver")
SNAPSHOT_FLAG, EXITED_FLAG = 4, 1


@contextlib.contextmanager
def serving(directory, **variables):
    """A traced solver, which runs until its input is closed."""
    variables |= {"GPUTRACE_DIR": directory, "GPUTRACE_SUMMARY": 0}
    variables.setdefault("LD_PRELOAD", PRELOAD)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([SOLVER, "1", "serve"], env=environment(variables), **pipes) as solver:
        assert solver.stdout.readline() == b"ready\n"
        yield solver


def block_of(text, pid):
    """A process's line and its kernels' lines, as lists of cells."""
    found = re.search(rf"^ *{pid} .*(\n {{8}}.*)*", text, re.MULTILINE)
    return (
        [re.sub(r" (?=\w*B\b)", "", line).split() for line in found[0].splitlines()]
        if found
        else []
    )


def test_it_finds_a_process_by_itself_and_gives_its_rates(tmp_path):
    with serving(tmp_path / "odd dir\n", RANK=3, WORLD_SIZE=4) as solver:
        result = gputrace("top", cwd="/")
    assert result.returncode == 0 and "\x1b" not in result.stdout
    process, hottest, next_hottest = block_of(result.stdout, solver.pid)
    _, memory, peak, launches, copied, busy, *command = process
    assert (memory, peak, " ".join(command)) == ("9.00MiB", "24.0MiB", "[rank 3] solver 1 serve")
    assert (hottest[-1], next_hottest[-1]) == ("diffuse", "advect")
    assert 2 < float(launches) <= 205
    assert float(hottest[0]) + float(next_hottest[0]) == pytest.approx(float(launches), abs=1.5)
    size, unit = re.fullmatch(r"([\d.]+)(.)iB/s", copied).groups()
    kib = float(size) * {"K": 1, "M": 1024}[unit]
    assert kib == pytest.approx(8 * float(launches), rel=0.02, abs=16)
    assert (
        0 < float(busy.rstrip("%")) == pytest.approx(float(hottest[1].rstrip("%")), rel=0.5, abs=5)
    )


def test_it_finds_a_process_whose_profile_is_a_periodic_copy(tmp_path):
    with serving(tmp_path, **ON_NETWORK) as solver:
        deadline = time.monotonic() + 30
        while len(block_of(gputrace("top").stdout, solver.pid)) < 3:
            assert time.monotonic() < deadline
        (path,) = tmp_path.glob("*.gputrace")
        assert Profile(path)["flags"] & SNAPSHOT_FLAG


def test_a_path_limits_it_and_ended_processes_are_left_out(tmp_path):
    here, there = tmp_path / "a", tmp_path / "b"
    with serving(here) as shown, serving(here) as killed, serving(there) as elsewhere:
        killed.kill()
        killed.wait()
        text = gputrace("top", "--once", here, there / "../a").stdout
    assert text.count(f" {shown.pid} ") == 1
    assert not block_of(text, killed.pid) and not block_of(text, elsewhere.pid)
    assert "No traced process is running" in gputrace("top", tmp_path / "a").stdout


def test_another_hosts_process_shows_while_its_copies_are_fresh(trace):
    (path,) = trace(SOLVER, 10).profiles
    profile = Profile(path)
    profile["flags"] = profile["flags"] & ~EXITED_FLAG | SNAPSHOT_FLAG
    profile.set_host("node7")
    profile.save()
    assert "node7: solver 10" in gputrace("top", path).stdout
    profile["start_unix_ns"] -= 60 * 10**9
    profile.save()
    assert "No traced process" in gputrace("top", path).stdout


def test_it_gives_the_verdict_and_the_line_that_a_thread_is_in(tmp_path):
    with running_puppet(tmp_path) as puppet:
        puppet.do("early 1")
        idle = gputrace("top", tmp_path).stdout
        puppet.block()
        time.sleep(1.2)
        stuck = gputrace("top", tmp_path).stdout
    assert re.search(r"Last \d+ s: Bound by the host", idle), idle
    assert f"puppet[{puppet.process.pid}]: 100% own code" in idle
    assert "Stuck: the program has been in clWaitForEvents" in stuck
    place = rf"block \(puppet.c:{line_of('reports/views/puppet.c', '// blocks')}\)"
    assert re.search(rf": 100% waiting; in clWaitForEvents for [\d.]+ s at {place}", stuck)


def test_a_job_gets_a_verdict_of_its_own(tmp_path):
    job = {"SLURM_STEP_NUM_TASKS": 2, "SLURM_JOB_ID": 1}
    with (
        running_puppet(tmp_path, SLURM_PROCID=0, **job),
        running_puppet(tmp_path, SLURM_PROCID=1, **job) as late,
    ):
        late.block()
        time.sleep(1.2)
        first_line = gputrace("top", tmp_path).stdout.splitlines()[1]
    assert first_line.startswith("2 ranks. Stuck: rank 1 ")


def test_a_wrong_path_is_named(tmp_path):
    (tmp_path / "notes").write_text("not a profile at all")
    for name, cause in [("nothing", "No such file"), ("notes", "not a gputrace profile")]:
        result = gputrace("top", tmp_path / name)
        assert result.returncode == 2 and f"{name}: {cause}" in result.stderr


def test_every_view_reads_a_running_process(tmp_path):
    with serving(tmp_path, GPUTRACE_TIMELINE="64K"):
        assert report_of(tmp_path)["processes"][0]["state"] == "running"
        assert '"state":"running"' in gputrace("report", tmp_path, "--format", "html").stdout
        assert Timeline(tmp_path).check().counts("kernel")["advect"] >= 1


class Terminal:
    """A tmux server of our own, with one shell."""

    def __init__(self, directory):
        self.directory = directory
        self.tmux("new-session", "-d", "-x", 100, "-y", 24, "sh")

    def tmux(self, *arguments):
        # A relative name, since a socket's path is short.
        variables = {"LC_ALL": "C.UTF-8", "TMUX": None}
        result = run(
            "tmux", "-f", os.devnull, "-S", "./tmux", *arguments, cwd=self.directory, env=variables
        )
        assert result.returncode == 0, result.stderr
        return result.stdout

    def wait_until(self, holds):
        deadline = time.monotonic() + 30
        while not holds(screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.05)
        return screen


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path)
    yield terminal
    terminal.tmux("kill-server")


def test_on_a_terminal(terminal, tmp_path):
    directory = tmp_path / "profiles"
    directory.mkdir()
    terminal.tmux("send-keys", f"{shlex.quote(str(COMMAND))} top profiles; echo status $?", "Enter")
    terminal.wait_until(lambda screen: "No traced process" in screen and "q quits" in screen)
    with serving(directory) as first:
        with serving(directory) as second:
            terminal.wait_until(lambda screen: screen.count("diffuse") == 2)

            terminal.tmux("resize-window", "-x", 40, "-y", 3)
            small = terminal.wait_until(lambda screen: "scroll to 1 more" in screen)
            assert small.split()[0] == "PID" and block_of(small, min(first.pid, second.pid))
            terminal.tmux("send-keys", "Down")
            terminal.wait_until(lambda screen: block_of(screen, max(first.pid, second.pid)))
            terminal.tmux("resize-window", "-x", 100, "-y", 24)
            terminal.wait_until(lambda screen: screen.count("diffuse") == 2)
        terminal.wait_until(lambda screen: screen.count("solver 1 serve") == 1)
        terminal.tmux("send-keys", "q")
        assert "LAUNCH/S" not in terminal.wait_until(lambda screen: "status 0" in screen)
