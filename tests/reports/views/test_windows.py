import json
import subprocess
import time
from contextlib import contextmanager

import pytest

from harness import COMMAND, built, environment, gputrace, line_of, report_of, row
from library.safety.apis import ON_NETWORK
from reports.views.puppets import PUPPET, running_puppet
from reports.views.timeline import Timeline

pytestmark = pytest.mark.timed

MIB = 1 << 20


@pytest.fixture
def puppet(tmp_path):
    with running_puppet(tmp_path / "live", GPUTRACE_TIMELINE="1M") as running:
        yield running


@contextmanager
def window_on(puppet):
    """Yields a dict that is the window's report once the block has ended."""
    report, path = {}, puppet.directory.parent / "window.gputrace"
    command = [built("reports/views/window"), puppet.profile, path]
    puppet.settle()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as window:
        assert window.stdout.readline() == b"open\n"
        yield report
        puppet.settle()
    assert window.returncode == 0
    report |= report_of(path) | {"path": path}


def codes(report):
    return {gap["code"] for gap in report["gaps"]}


def test_a_window_counts_what_lies_in_it_and_nothing_else(puppet):
    puppet.do("early 50", "late 5", "read 7")
    with window_on(puppet) as report:
        puppet.do("late 30", "read 3")
    (kernel,) = report["kernels"]
    assert (kernel["name"], kernel["count"], kernel["timed"]) == ("late", 30, 30)
    assert (kernel["first_ms"], kernel["min_ms"], kernel["max_ms"]) == (None, None, None)
    assert kernel["median_ms"] > 0
    counts = {"clEnqueueNDRangeKernel": 30, "clFinish": 30, "clEnqueueReadBuffer": 3}
    assert {each["name"]: each["count"] for each in report["calls"]} == counts
    assert {each["name"]: each["count"] for each in report["lines"]} == counts
    assert row(report["lines"], kind="launch")["device_ms"] == pytest.approx(kernel["time_ms"])
    assert sum(each["kernel_submissions"] for each in report["history"]) == 30
    assert sum(each["bytes_transferred"] for each in report["history"]) == 3 * 4096
    assert report["time"]["compiling_ms"] == 0
    assert row(report["processes"])["state"] == "running"
    assert codes(report) == set()
    assert Timeline(report["path"]).check().counts("kernel") == {"late": 30}


def test_a_quiet_window_has_no_figure_of_the_whole_run(puppet):
    """Also the check that no record, and no field, lacks its subtraction."""
    puppet.do("early 50", "read 7", f"allocate {8 * MIB}", "free")
    time.sleep(0.3)
    with window_on(puppet) as report:
        time.sleep(0.1)
    for table in ("calls", "lines", "kernels", "transfers", "findings", "gaps"):
        assert report[table] == [], table
    figures = {key: value for block in report["total"].values() for key, value in block.items()}
    assert {value for value in figures.values() if value} <= {1, 4096}, figures  # what is live
    assert row(report["devices"])["peak_bytes"] == 4096
    assert report["time"]["own_code_ms"] == report["time"]["wall_ms"]


def test_what_is_live_includes_what_came_before(puppet):
    puppet.do(f"allocate {MIB}", f"allocate {2 * MIB}")
    with window_on(puppet) as report:
        puppet.do("free", f"allocate {16 * MIB}", "free")
    memory = report["total"]["memory"]
    assert memory["peak_memory_usage"] == 17 * MIB + 4096
    assert (memory["total_allocations"], memory["total_deallocations"]) == (1, 2)
    assert memory["bytes_deallocated"] == 18 * MIB
    assert sum(each["bytes_at_peak"] for each in report["allocations"]) == 17 * MIB + 4096
    assert sum(each["bytes"] for each in report["allocations"]) == 16 * MIB
    assert sum(each["live_bytes"] for each in report["allocations"]) == MIB + 4096
    assert "window_peak" not in codes(report)


def test_an_earlier_peak_is_not_the_windows(puppet):
    puppet.do(f"allocate {64 * MIB}", "free")
    with window_on(puppet) as report:
        time.sleep(0.2)
        puppet.do(f"allocate {MIB}", "free")
    assert report["total"]["memory"]["peak_memory_usage"] == MIB + 4096
    assert row(report["devices"])["peak_bytes"] == MIB + 4096
    assert "window_peak" in codes(report)


def test_a_call_that_began_earlier_counts_from_the_windows_start(puppet):
    puppet.do("early 1")
    puppet.block()
    time.sleep(1)
    with window_on(puppet) as report:
        time.sleep(0.2)
        puppet.do("go on", "late 1")
    wall_ms = row(report["processes"])["wall_time_ms"]
    whole_ms = row(report_of(puppet.directory)["calls"], name="clWaitForEvents")["time_ms"]
    line = row(report["lines"], name="clWaitForEvents")
    assert 200 <= line["host_ms"] <= min(wall_ms, whole_ms - 1000)
    for ms in (
        line["waiting_ms"],
        row(report["calls"], name="clWaitForEvents")["time_ms"],
        report["total"]["sync"]["host_wait_time_ms"]
        - row(report["lines"], name="clFinish")["host_ms"],
    ):
        assert ms == pytest.approx(line["host_ms"], abs=0.01)
    # So does the time for which the device had been idle.
    assert 200 <= row(report["lines"], kind="launch")["idle_before_ms"] <= wall_ms + 50


def test_next_shows_a_stuck_call_with_its_whole_length(puppet):
    puppet.do("early 1")
    puppet.block()
    time.sleep(2.2)
    result = gputrace("report", "--next", "200ms", "--format", "json", cwd=puppet.directory)
    report = json.loads(result.stdout)
    call = row(report["in_progress"], name="clWaitForEvents")
    assert call["for_ms"] > 2400
    assert call["stack"][0]["line"] == line_of("reports/views/puppet.c", "// blocks")
    assert report["verdict"]["bound"] == "stuck"
    assert 200 <= row(report["processes"])["wall_time_ms"] < call["for_ms"] - 2000
    assert [each.name for each in puppet.directory.iterdir()] == [puppet.profile.name]


def test_next_refuses_a_program_that_has_ended_or_ends_too_soon(puppet):
    command = [COMMAND, "report", "--next", "1h", puppet.profile]
    with subprocess.Popen(command, env=environment(), stderr=subprocess.PIPE, text=True) as waiting:
        time.sleep(1)
        puppet.process.kill()
        assert waiting.wait(60) == 2
        assert "--next 1h 00m is longer than the run" in waiting.stderr.read()
    result = gputrace("report", "--next", "1h", puppet.profile)
    assert result.returncode == 2 and "has ended" in result.stderr


def test_run_reports_and_saves_the_window(tmp_path):
    """The launches follow the clock, and start-up may take any time."""
    feed = "echo early 5; i=0; while [ $((i += 1)) -le 60 ]; do echo late 1; sleep 0.05; done"
    flags = ["-d", tmp_path, "--delay", "2s", "--duration", "0.5 s"]
    result = gputrace("run", *flags, "sh", "-c", f"({feed}) | {PUPPET}; exit 3")
    assert result.returncode == 3, result.stderr
    (whole,) = tmp_path.glob("*.gputrace.whole")
    assert row(report_of(whole)["kernels"], name="late")["count"] == 60
    report = report_of(tmp_path)
    process = row(report["processes"])
    assert process["state"] == "running" and 300 < process["wall_time_ms"] < 1000
    assert sum(each["count"] for each in report["kernels"]) < 60
    assert gputrace("report", tmp_path).stdout in result.stderr
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("flags", [["--delay", "1h"], ["--duration", "1h"]])
def test_a_window_longer_than_the_run_leaves_the_whole_run(tmp_path, flags):
    result = gputrace("run", "-d", tmp_path, *flags, PUPPET, input="late 4\n")
    assert result.returncode == 2 and "longer than the run" in result.stderr
    assert row(report_of(tmp_path)["kernels"])["count"] == 4


def test_processes_outside_the_window_are_left_out(tmp_path):
    first = f"echo early 2 | {PUPPET}"
    script = f"{first}; sleep 3; echo late 3 | {PUPPET}"
    assert gputrace("run", "-d", tmp_path, "--delay", "3s", "sh", "-c", script).returncode == 0
    assert [each["name"] for each in report_of(tmp_path)["kernels"]] == ["late"]
    assert len(list(tmp_path.glob("*.whole"))) == 2


def test_next_on_a_periodic_copy_reaches_from_copy_to_copy(tmp_path):
    with running_puppet(tmp_path, **ON_NETWORK) as puppet:
        puppet.do("early 5")
        puppet.await_report(lambda report: any(each["timed"] == 5 for each in report["kernels"]))
        result = gputrace("report", tmp_path, "--next", "3s", "--format", "json")
    report = json.loads(result.stdout)
    assert report["kernels"] == [] and row(report["processes"])["wall_time_ms"] > 1000


def test_a_delay_alone_reaches_to_the_end(tmp_path):
    feed = f"(sleep 0.3; echo late 4) | {PUPPET}"
    assert gputrace("run", "-d", tmp_path, "--delay", "100ms", "sh", "-c", feed).returncode == 0
    report = report_of(tmp_path)
    assert (row(report["processes"])["state"], row(report["kernels"])["count"]) == ("exited", 4)


@pytest.mark.parametrize(
    "typed",
    ["90s", "90", " 90 S\r", "1.5m", "1,5min", "1m30s", "1 minute 30 sec", "90000ms", ".025h"],
)
def test_durations_as_people_type_them(tmp_path, typed):
    result = gputrace("run", "-d", tmp_path, "--delay", typed, "true")
    assert "--delay 90.0 s is longer than the run" in result.stderr


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("", "such as 500ms"),
        ("soon", "such as 500ms"),
        ("-5s", "negative"),
        ("0s", "at least 1ms"),
        ("5 parsecs", "needs a unit"),
        ("1m30", "needs a unit"),
        ("1:30", "needs a unit"),
        ("1,500ms", "thousands"),
        ("9" * 400 + "h", "at most 365 days"),
    ],
)
def test_a_bad_duration_is_refused_before_anything_runs(tmp_path, typed, cause):
    ran = tmp_path / "ran"
    for command in (["run", "--duration", typed, "touch", ran], ["report", "--next", typed]):
        result = gputrace(*command)
        assert result.returncode == 2 and cause in result.stderr
    assert not ran.exists()
