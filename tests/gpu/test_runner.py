"""The bundle's runner, on the test driver and the stand-in for CUPTI."""

import sys
import tarfile

import pytest

from apis.cupti.rig import variables
from gpu.bundle import copy_our_parts
from gpu.runner.expectations import differences, untimed_kernels
from gpu.runner.measurements import overhead_table, plateau_table
from gpu.runner.recording import Record, Recording, disagreements
from harness import BUILD, built, run

REPORT = {
    "total": {"memory": {"peak": 8, "unknown": None}},
    "kernels": [
        {"name": "scale(int)", "count": 2, "timed": 2, "time_ms": 10.0},
        {"name": "scale(float)", "count": 3, "timed": 0, "time_ms": None},
    ],
    "transfers": [{"direction": "fill", "count": 1, "bytes": 64}],
    "allocations": [{"bytes": 4, "stack": [{"file": "/src/train.py", "line": 12}]}],
}


@pytest.mark.parametrize(
    ("prediction", "holds"),
    [
        ("total.memory.peak = 8", True),
        ("total.memory.peak = 9", False),
        ("total.memory.peak >= 8", True),
        ("total.memory.peak >= 9", False),
        ("total.memory.unknown = 0", False),
        ("kernels[scale].count = 5", True),
        ("kernels[absent].count = 0", True),
        ("kernels[scale(int)].time_ms ~ 10.4", True),
        ("kernels[scale(int)].time_ms ~ 11", False),
        ("kernels[scale].time_ms ~ 10", False),
        ("transfers[fill].bytes = 64", True),
        ("allocations[train.py:12].bytes = 4", True),
        ("allocations[train.py:1].bytes = 4", False),
        ("allocations[rain.py:12].bytes = 4", False),
    ],
)
def test_predictions(prediction, holds):
    assert (not differences(REPORT, f"other output\nexpect {prediction}\n")) == holds


def test_a_program_must_predict_something():
    assert differences(REPORT, "") == ["the program predicted nothing"]


def test_counts_that_are_not_cuptis_are_named():
    assert untimed_kernels(REPORT) == ["scale(float) was submitted 3 times and timed 0 times"]
    records = [Record(b"", "kernel", 5, 0, 1, "k"), Record(b"", "fill", 1, 32, 1, "-")]
    assert disagreements(REPORT, Recording(1, [records])) == ["fill bytes is 64, and 32 by CUPTI"]


def test_figures_stand_beside_what_they_are_compared_with():
    table = overhead_table({"untraced": [2100, 2000], "traced": [2500, 9000]})
    assert table.splitlines()[1].split() == ["traced", "2,500", "ns", "+500", "ns", "+25.0%"]
    levels = [
        {"name": "L1", "up_to_bytes": 131072, "ns": 20.2},
        {"name": "L3", "up_to_bytes": 1, "ns": 250},
        {"name": "memory", "up_to_bytes": None, "ns": 400},
    ]
    _, *rows, source = plateau_table(levels).splitlines()
    assert [row.split() for row in rows] == [
        ["L1", "131,072", "20", "19"],
        ["L3", "1", "250", "-"],
        ["memory", "-", "400", "372"],
    ]
    assert "gpu-benches" in source


@pytest.fixture
def runner(tmp_path):
    copy_our_parts(BUILD, tmp_path / "bundle")

    def running(*arguments, **env):
        env = variables(**env)
        env["LD_LIBRARY_PATH"] = f"{tmp_path}/bundle/libraries:{env['LD_LIBRARY_PATH']}"
        return run(sys.executable, "-Bm", "runner", *arguments, env=env, cwd=tmp_path / "bundle")

    return running


def verdicts(result):
    return [line.split()[:2] for line in result.stdout.splitlines() if line.endswith(" s)")]


def test_a_run_checks_skips_by_name_and_saves(runner, tmp_path):
    result = runner("devices", "driver", "another-*", "cupy", "--python", sys.executable)
    assert result.returncode == 0, result.stdout + result.stderr
    assert verdicts(result) == [
        ["ok", "devices"],
        ["ok", "driver"],
        ["ok", "another-tool"],
        ["skipped", "cupy"],
    ]
    assert "this host has no cupy" in result.stdout
    assert (tmp_path / "bundle/gpu-results/summary.txt").read_text() in result.stdout
    with tarfile.open(tmp_path / "bundle/gpu-results/saved.tar.gz") as archive:
        saved = [name for name in archive.getnames() if name.startswith("./driver/")]
    assert {name.rpartition(".")[2] for name in saved} == {"cupti", "gputrace", "json", "txt"}


def test_missing_device_times_fail_the_run(runner):
    result = runner("driver", STAND_IN_CUPTI_VERSION=140000)
    assert (result.returncode, verdicts(result)) == (1, [["FAILED", "driver"]])
    assert "gap cupti_unknown_version" in result.stdout


@pytest.mark.parametrize(("version", "verdict"), [(130001, "ok"), (140000, "FAILED")])
def test_overhead_counts_only_with_cupti_running(runner, tmp_path, version, verdict):
    program = tmp_path / "bundle/programs/costs"
    program.write_text(f"#!/bin/sh\nexec {built('apis/cuda/call_cost')} launch 100\n")
    program.chmod(0o755)
    result = runner("overhead-launch", STAND_IN_CUPTI_VERSION=version)
    assert verdicts(result) == [[verdict, "overhead-launch"]]
    assert "no device times" in result.stdout
    assert ("CUPTI: CUDA commands are timed by events" in result.stdout) == (verdict == "FAILED")


def test_estimates_stand_beside_cuptis_times(runner, tmp_path):
    program = tmp_path / "bundle/programs/lengths"
    program.write_text(f"#!/bin/sh\nexec {built('apis/cuda/timed')} lines\n")
    program.chmod(0o755)
    result = runner("estimates")
    (line,) = [line.split() for line in result.stdout.splitlines() if "other_500us" in line]
    assert [float(each) for each in line[:2]] == pytest.approx([500, 500], rel=0.05)


def test_a_devices_plateaus_are_printed_beside_the_published_ones(runner):
    result = runner(
        "latency", LD_LIBRARY_PATH=built("command/latency/model_gpu"), MODEL_GPU_FREE=200 << 20
    )
    assert verdicts(result) == [["ok", "latency"]], result.stdout
    published = {line.split()[0]: line.split()[-1] for line in result.stdout.splitlines()}
    assert [published[level] for level in ("L1", "L2", "memory")] == ["19", "151", "372"]


def test_a_case_that_cannot_run_does_not_stop_the_rest(runner):
    result = runner("times", "jax", "--python", "/nonexistent")
    assert (result.returncode, verdicts(result)) == (1, [["FAILED", "times"], ["skipped", "jax"]])


def test_a_run_in_which_all_is_skipped_is_no_pass(runner):
    assert runner("jax", "--python", "/nonexistent").returncode == 77


def test_no_gpu_is_a_skip_with_its_reason(runner):
    result = runner(TEST_CUDA_INIT_ERROR=100)
    assert result.returncode == 77
    assert "no NVIDIA GPU" in result.stdout
    assert "NO_DEVICE" in result.stdout


def test_an_unknown_case_is_wrong_usage(runner):
    result = runner("pytroch")
    assert result.returncode == 2
    assert "pytorch-eager" in result.stderr
