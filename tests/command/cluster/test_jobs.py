import csv
import io
import json
import os
import pwd
import shutil
import subprocess

import pytest

from harness import COMMAND, PRELOAD, ROOT, built, environment, gputrace, report_of, run, trace_into
from reports.basics.profile_file import ProfileFile

JOB = built("command/cluster/job")
HOUR_MS = 3.6e6
COMMAND_AT = 100  # in a profile's header
UNTIMED = {"GPUTRACE_DEVICE_TIME": "off"}


def jobs_of(*paths, **options):
    result = gputrace("jobs", *paths, "--format", "json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["jobs"]


def job_of(*paths):
    (job,) = jobs_of(*paths)
    return job


def slurm(job_id, rank, count):
    return {"SLURM_JOB_ID": job_id, "SLURM_PROCID": rank, "SLURM_STEP_NUM_TASKS": count}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The profile of a job that holds memory on one GPU and runs nothing."""
    (path,) = trace_into(tmp_path_factory.mktemp("model"), JOB, "hold=4096", "sleep=20").profiles
    return path


def test_the_most_idle_gpu_time_comes_first(tmp_path):
    trace_into(tmp_path / "ann/1", JOB, "hold=1000")
    trace_into(tmp_path / "ann/2", JOB, "hold=3000", "gpu=1", "hold=2000", "sleep=400")
    trace_into(tmp_path / "bob/3", JOB, "run=step", "sleep=50", env=UNTIMED)
    trace_into(tmp_path / "bob/4", JOB, "hold=1000", "sleep=200")
    jobs = jobs_of(tmp_path)
    assert [job["path"].split("/")[-2] for job in jobs] == ["2", "4", "1", "3"]

    worst, unknown, report = jobs[0], jobs[-1], report_of(jobs[0]["path"])
    assert worst["command"] == f"{JOB} hold=3000 gpu=1 hold=2000 sleep=400"
    assert worst["user"] == pwd.getpwuid(os.getuid()).pw_name
    assert (worst["ranks"], worst["gpus"], worst["peak_bytes"]) == (1, 2, 5000)
    assert worst["wall_ms"] == pytest.approx(report["processes"][0]["wall_time_ms"])
    assert worst["idle_share"] == 1
    assert worst["idle_gpu_hours"] == worst["gpu_hours"]
    assert worst["gpu_hours"] == pytest.approx(2 * worst["wall_ms"] / HOUR_MS)
    assert worst["verdict"] == report["verdict"]["bound"] == "host"
    assert worst["finding"] == report["findings"][0]["rule"] == "leak"
    assert (unknown["idle_share"], unknown["idle_gpu_hours"], unknown["gpus"]) == (None, None, 1)


@pytest.mark.unsanitized  # ASan's allocator can be locked in a child that a threaded program forks
def test_the_idle_share_agrees_with_the_device_times(trace):
    """The OpenCL test driver's device is a GPU, on which each command lasts 10 ns."""
    driver = {"OCL_ICD_VENDORS": built("drivers/libinstant.so")}
    traced = trace(built("command/package/forking"), env=driver)
    job, (device,) = job_of(traced.directory), traced.report["devices"]
    assert (job["gpus"], len(job["profiles"])) == (1, 9)
    assert (1 - job["idle_share"]) * job["wall_ms"] == pytest.approx(device["busy_ms"], rel=1e-3)
    assert device["busy_ms"] > 0


def test_a_run_on_a_cpu_device_has_no_gpu_hours(trace):
    job = job_of(trace(built("reports/views/solver"), 5).directory)
    assert (job["gpus"], job["gpu_hours"], job["idle_gpu_hours"]) == (0, 0, 0)
    assert 0 < job["idle_share"] < 1


def test_ranks_that_share_a_gpu_count_it_and_its_time_once(model, tmp_path):
    profile = ProfileFile(model)
    for rank, host in enumerate(["a", "a", "b"]):
        profile.set(rank=rank, rank_count=3, job=7, run=rank + 1, host=profile.add_text(host))
        profile.save(tmp_path / f"{rank}/profile.gputrace")
    job = job_of(tmp_path)
    assert (job["ranks"], job["gpus"], job["wall_ms"]) == (3, 2, job_of(model)["wall_ms"])
    assert job["path"] == job["profiles"][0]


def test_a_run_of_several_batches_is_counted_whole(model, tmp_path):
    profile, ranks = ProfileFile(model), 2100
    hosts = [profile.add_text(f"node{number}") for number in range(7)]
    profile.bytes = profile.bytes[: profile["used"]]
    profile.set(rank_count=ranks, job=7, file_size=profile["used"])
    for rank in range(ranks):
        profile.set(rank=rank, host=hosts[rank % 7]).save(tmp_path / f"{rank}.gputrace")
    job = job_of(tmp_path)
    assert (job["ranks"], job["gpus"], len(job["profiles"])) == (ranks, 7, ranks)
    assert (job["idle_share"], job["finding"]) == (1, "leak")


def test_each_of_many_runs_keeps_its_own_row(model, tmp_path):
    """They are enough for several workers."""
    for number in range(600):
        profile = ProfileFile(model).set(run=number + 1)
        profile.write(COMMAND_AT, "I", profile.add_text(f"{number} {'x' * number}"))
        profile.bytes = profile.bytes[: 1000 if number % 100 == 1 else profile["used"]]
        profile.set(file_size=profile["used"]).save(tmp_path / f"{number}.gputrace")
    jobs = jobs_of(tmp_path)
    assert len(jobs) == 594
    assert all(job["path"].endswith(f"/{job['command'].split()[0]}.gputrace") for job in jobs)
    assert max(len(job["command"]) for job in jobs) == 512


def test_time_between_a_runs_processes_is_not_counted(model, tmp_path):
    profile = ProfileFile(model)
    profile.save(tmp_path / "first.gputrace")
    profile.set(start_unix_ns=profile["start_unix_ns"] + 10**12).save(tmp_path / "later.gputrace")
    assert job_of(tmp_path)["wall_ms"] == pytest.approx(2 * job_of(model)["wall_ms"])


def test_slurm_jobs_in_one_directory_are_told_apart(tmp_path):
    for job_id, rank, count in (1, 0, 2), (2, 0, 1), (1, 1, 2):
        trace_into(tmp_path, JOB, "hold=64", env=slurm(job_id, rank, count))
    jobs = jobs_of(tmp_path)
    assert sorted((job["ranks"], len(job["profiles"])) for job in jobs) == [(1, 1), (2, 2)]
    assert all(job["path"] in job["profiles"] for job in jobs)


@pytest.mark.vendor
def test_two_owners_profiles_are_never_one_run(model, tmp_path):
    for uid in 0, 54321:
        os.chown(shutil.copy(model, tmp_path / f"{uid}.gputrace"), uid, -1)
    assert sorted(job["user"] for job in jobs_of(tmp_path)) == ["54321", "root"]


@pytest.mark.vendor
def test_what_the_reader_may_not_open_is_counted(model, tmp_path):
    shutil.copy(model, tmp_path / "own.gputrace")
    os.chown(shutil.copy(model, tmp_path / "other.gputrace"), 54321, -1)
    (tmp_path / "closed").mkdir(0o700)
    os.chown(tmp_path / "closed", 54321, -1)
    powerless = "setpriv", "--bounding-set=-dac_override,-dac_read_search"
    result = run(*powerless, COMMAND, "jobs", tmp_path)
    assert (result.returncode, len(result.stdout.splitlines())) == (0, 2)
    assert "skipped 2 unreadable" in result.stderr and "Permission denied" in result.stderr


def test_running_and_killed_jobs_are_listed(tmp_path):
    trace_into(tmp_path, JOB, "hold=1", "kill", status=-9)
    variables = environment({"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": tmp_path})
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([JOB, "hold=2", "serve"], env=variables, **pipes) as serving:
        assert serving.stdout.readline() == b"ready\n"
        states = {job["peak_bytes"]: job["state"] for job in jobs_of(tmp_path)}
        serving.communicate()
    assert states == {1: "unfinished", 2: "running"}


def test_bad_files_are_counted_in_one_line_and_the_rest_reported(model, tmp_path):
    content = model.read_bytes()
    (tmp_path / "good.gputrace").write_bytes(content)
    (tmp_path / "empty.gputrace").touch()
    (tmp_path / "foreign.gputrace").write_text("not a profile, whatever its name\n" * 20)
    (tmp_path / "half.gputrace").write_bytes(content[:1000])
    ProfileFile(model).set(version=999).save(tmp_path / "newer\n.gputrace")
    (tmp_path / "dangling.gputrace").symlink_to("nowhere")
    os.mkfifo(tmp_path / "pipe.gputrace")
    # None of these is a profile of its own.
    (tmp_path / "again.gputrace").symlink_to("good.gputrace")
    (tmp_path / "loop").symlink_to(".")
    (tmp_path / "notes.txt").touch()

    result = gputrace("jobs", tmp_path, tmp_path, "--format", "json")
    (line,), listing = result.stderr.splitlines(), json.loads(result.stdout)
    assert line.startswith("gputrace: skipped 6 unreadable files, such as ")
    assert (result.returncode, listing["schema"], listing["skipped"]) == (0, 1, 6)
    (job,) = listing["jobs"]
    assert (job["peak_bytes"], len(job["profiles"])) == (4096, 1)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing", "missing: No such file or directory"),
        ("empty", "there is no profile (*.gputrace) in or below empty"),
        ("notes.txt", "skipped 1 unreadable file: notes.txt: not a gputrace profile"),
    ],
)
def test_with_nothing_to_list_it_says_why(tmp_path, path, message):
    (tmp_path / "empty").mkdir()
    (tmp_path / "notes.txt").write_text("some words")
    result = gputrace("jobs", path, cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (2, "", f"gputrace: {message}\n")


def test_without_a_path_it_searches_gputrace_dir_or_else_here(model):
    assert jobs_of(cwd=model.parent)[0]["profiles"] == [f"./{model.name}"]
    assert jobs_of(cwd=JOB.parent, env={"GPUTRACE_DIR": model.parent}) == jobs_of(model.parent)


def test_the_three_formats_agree_and_names_stay_text(tmp_path):
    name = '=cmd|"x",\x1b[2J\n日本'
    trace_into(tmp_path, "bash", "-c", 'exec -a "$0" "$1" hold=2048', name, JOB)
    job, shown = job_of(tmp_path), '=cmd|"x",\\x1b[2J\\x0a日本 hold=2048'
    assert job["command"] == f"{name} hold=2048"

    (row,) = csv.DictReader(io.StringIO(gputrace("jobs", tmp_path, "-f", "csv").stdout))
    assert [*row, "profiles"] == list(job)
    assert (row["command"], float(row["gpu_hours"])) == (f"'{shown}", job["gpu_hours"])

    heading, line = gputrace("jobs", tmp_path).stdout.splitlines()
    assert line[heading.index("command") :] == f"{shown}  {tmp_path}/"
    assert line.split()[2:7] == ["100.0%", "2.00", "KiB", "1", job["user"]]


def test_profiles_of_the_first_format_are_listed():
    job = job_of(ROOT / "tests/reports/fixtures/version-1")
    assert (len(job["profiles"]), job["finding"]) == (4, "out_of_memory")
