"""Which profiles are read, in what state, and what is said about those that cannot be."""

import os
import subprocess

import pytest

from harness import PRELOAD, built, environment, gputrace, report_of, row
from reports.basics.profile_file import CALLS, COUNTERS, GRANULE, WORK, ProfileFile

WORKLOAD = built("reports/basics/workload")
SECOND = 10**9


def cut(length):
    return lambda profile: profile.bytes.__delitem__(slice(length, None))


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (cut(0), "empty"),
        (cut(5), "cut short"),
        (cut(150), "cut short"),
        (cut(1000), "cut short"),
        (cut(-1), "cut short"),
        (lambda profile: profile.write(0, "8s", b'{"schema'), "not a gputrace profile"),
        (lambda profile: profile.set(version=3), "newer gputrace"),
        (lambda profile: profile.set(required_features=1 << 31), "newer gputrace"),
        (lambda profile: profile.set(used=1 << 60), "damaged"),
        (lambda profile: profile.set(ns_per_tick=float("nan")), "damaged"),
        (lambda profile: profile.write(profile.records(CALLS)[0] + 4, "I", 0), "damaged"),
    ],
)
def test_a_bad_profile_is_named_with_its_cause(edited, tmp_path, damage, cause):
    damage(edited)
    path = edited.save(tmp_path / "bad.gputrace")
    for given in path, tmp_path:
        result = gputrace("report", given)
        assert (result.returncode, result.stdout) == (2, "")
        (line,) = result.stderr.splitlines()
        assert line.startswith(f"gputrace: {path}: ")
        assert cause in line.split(".gputrace: ")[1]


def test_what_is_no_profile_is_refused(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    for arguments, cause in [
        (["absent"], "absent: No such file"),
        (["fifo"], "fifo: not a regular file"),
        ([tmp_path], f"{tmp_path}: there is no profile"),
        ([], "there is no profile"),
    ]:
        result = gputrace("report", *arguments, cwd=tmp_path)
        assert result.returncode == 2
        assert cause in result.stderr


def test_one_bad_profile_in_a_directory_is_a_gap(edited, tmp_path):
    edited.save(tmp_path / "good.gputrace")
    (tmp_path / "bad.gputrace").write_text("something else")
    (tmp_path / "notes.txt").write_text("not looked at")
    report = report_of(tmp_path)
    assert len(report["processes"]) == 1
    (gap,) = report["gaps"]
    assert gap["code"] == "unreadable_profile"
    assert "bad.gputrace" in gap["why"]
    assert "bad.gputrace" in gputrace("report", tmp_path).stderr


def test_a_profile_named_twice_counts_once(workload):
    assert report_of(workload.directory, workload.profiles[0]) == workload.report


def test_records_of_other_versions_are_read(workload, edited, tmp_path):
    edited.add(999, b"\xff" * 200)
    counters, work = edited.records(COUNTERS)[0], edited.work_of("smooth")[0]
    api = edited.bytes[counters + 8 : counters + 12]
    # One that ends after six counters, followed by bytes that are not its own; and a longer one.
    edited.add(COUNTERS, api + bytes(4) + (100).to_bytes(8, "little"))
    edited.add(
        WORK, edited.bytes[work + 8 : work + 32] + b"\x07".ljust(96, b"\0") + b"\xff" * GRANULE
    )
    total, before = (
        report_of(edited.save(tmp_path / "a.gputrace"))["total"],
        workload.report["total"],
    )
    assert total["memory"]["queue_operations"] == before["memory"]["queue_operations"] + 100
    assert total["memory"]["kernel_submissions"] == before["memory"]["kernel_submissions"] + 7
    assert total["sync"] == before["sync"]


def test_a_cut_timeline_loses_no_count(trace, tmp_path):
    traced = trace(WORKLOAD, env={"GPUTRACE_TIMELINE": "1M"})
    profile = ProfileFile(traced.profiles[0])
    del profile.bytes[profile["timeline_offset"] + 5000 :]
    report = report_of(profile.save(tmp_path / "cut.gputrace"))
    assert report["total"] == traced.report["total"]
    assert [gap["code"] for gap in report["gaps"]] == ["timeline_cut"]


def test_state_follows_the_process(tmp_path):
    variables = environment({"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": tmp_path})
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([WORKLOAD, "1", "wait"], env=variables, **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        running = row(report_of(tmp_path)["processes"], pid=process.pid, state="running")
        assert running["memory"]["kernel_submissions"] == 5
        process.kill()
    assert report_of(tmp_path)["processes"][0]["state"] == "unfinished"

    (path,) = tmp_path.iterdir()
    profile = ProfileFile(path)
    profile.set(host=profile.add_text("elsewhere")).save(path)
    assert row(report_of(path)["processes"], host="elsewhere")["state"] == "unknown"


@pytest.mark.parametrize(
    ("first", "second", "runs"),
    [
        ({"run": 1}, {"run": 1, "start_unix_ns": 9000 * SECOND}, 1),
        ({"run": 1}, {"run": 2}, 2),
        ({"run": 1, "job": 5}, {"run": 2, "job": 5}, 1),
        ({"run": 1, "job": 5}, {"run": 1, "job": 6}, 2),
        ({"run": 1, "rank": 0}, {"run": 2, "rank": 1}, 1),
        ({"run": 1, "rank": 0}, {"run": 2, "rank": 1, "rank_count": 3}, 2),
        ({"run": 1, "rank": 0}, {"run": 2, "rank": 1, "start_unix_ns": 9000 * SECOND}, 2),
    ],
)
def test_runs_are_told_apart(edited, tmp_path, first, second, runs):
    for pid, fields in enumerate((first, second), 1):
        common = {"pid": pid, "job": 0, "rank": -1, "rank_count": 2, "start_unix_ns": SECOND + pid}
        edited.set(**common | fields).save(tmp_path / f"{3 - pid}.gputrace")
    result = gputrace("report", tmp_path)
    assert ("2 separate runs" in result.stderr) == (runs == 2)
    assert ("2 separate runs" in result.stdout) == (runs == 2)
    newest = gputrace("report", "--table", "processes", cwd=tmp_path).stdout.splitlines()[1:]
    assert [line[0] for line in newest] == (["1", "2"] if runs == 1 else ["2"])


def test_without_a_path_this_directory_comes_before_the_variables(edited, tmp_path):
    def newest(directory):
        variables = {"GPUTRACE_DIR": directory}
        result = gputrace("report", "--table", "processes", cwd=tmp_path, env=variables)
        return [line.split(",")[0] for line in result.stdout.splitlines()[1:]], result.stderr

    edited.set(pid=1, run=1, start_unix_ns=SECOND).save(tmp_path / "out/old.gputrace")
    edited.set(pid=2, run=2, start_unix_ns=9 * SECOND).save(tmp_path / "out/new.gputrace")
    assert newest("out/") == (["2"], "")
    edited.set(pid=3).save(tmp_path / "here.gputrace")
    assert newest(tmp_path) == (["3"], "")
    pids, notice = newest("out")
    assert pids == ["3"] and "not in GPUTRACE_DIR (out)" in notice


def test_saved_json_is_told_from_a_profile(workload, tmp_path):
    gputrace("report", workload.directory, "-o", tmp_path / "saved.json")
    result = gputrace("report", tmp_path / "saved.json")
    assert result.returncode == 2 and "only diff and --baseline read saved JSON" in result.stderr


def test_missing_and_killed_ranks_are_named(edited, tmp_path):
    for rank in 0, 2, 6:
        edited.set(job=5, rank=rank, rank_count=8, pid=100 + rank, flags=int(rank != 2))
        edited.save(tmp_path / f"{rank}.gputrace")
    gaps = {gap["code"]: gap["why"] for gap in report_of(tmp_path)["gaps"]}
    assert gaps["missing_rank"].endswith("ranks 1, 3-5, 7")
    assert gaps["unfinished_rank"].startswith("rank 2 (pid 102")
