import shutil
import statistics
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import PRELOAD, ROOT, built, gputrace, line_of, report_of, row, run, trace_into
from reports.views.profiles import Profile

pytestmark = pytest.mark.timed

RANK = built("reports/ranks/rank")

LAUNCHERS = {
    "Open MPI": ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    "MPICH": ("PMI_RANK", "PMI_SIZE"),
    "Slurm": ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    "torchrun": ("RANK", "WORLD_SIZE"),
}
NO_LAUNCHER = {name: None for names in LAUNCHERS.values() for name in names}


@pytest.fixture(scope="module", autouse=True)
def warm_kernel_cache():
    """Or the rank that happened to compile a kernel would be a slow one."""
    assert run(RANK, "solve", "smooth", "ncclDevKernel_AllReduce").returncode == 0


def launched(launcher, rank, count):
    return dict(zip(LAUNCHERS[launcher], (rank, count)))


def job(directory, *scripts, job_id=1):
    """Runs one rank for each script, all at once, as Slurm would. None is a rank that never ran."""

    def start(rank):
        variables = launched("Slurm", rank, len(scripts)) | {"SLURM_JOB_ID": job_id}
        variables |= {"POCL_MAX_PTHREAD_COUNT": 1}
        trace_into(
            directory, RANK, *scripts[rank].split(), env=NO_LAUNCHER | variables, status=None
        )

    with ThreadPoolExecutor(len(scripts)) as pool:
        list(pool.map(start, [rank for rank, script in enumerate(scripts) if script is not None]))
    return report_of(directory)


def slow_ranks(report):
    return [finding for finding in report["findings"] if finding["rule"] == "slow_rank"]


def profile_of(directory, rank):
    (profile,) = [
        each for each in map(Profile, directory.glob("*.gputrace")) if each["rank"] == rank
    ]
    return profile


@pytest.mark.parametrize(
    ("variables", "rank"),
    [
        *((launched(launcher, 2, 4), 2) for launcher in LAUNCHERS),
        (launched("Slurm", 0, 2) | launched("torchrun", 5, 16), 5),
        (launched("Slurm", 0, 2) | launched("Open MPI", 5, 16), 5),
        ({"RANK": 3}, None),
        (launched("torchrun", "first", 4), None),
        (launched("torchrun", 4, 4), None),
        ({"SLURM_PROCID": 0}, None),
    ],
    ids=str,
)
def test_the_rank_comes_from_the_innermost_launcher(trace, variables, rank):
    report = trace(built("reports/views/names"), 1, env=NO_LAUNCHER | variables).report
    assert report["processes"][0]["rank"] == rank
    assert report["ranks"] == []


def test_a_slow_kernel_names_its_rank_and_host(tmp_path):
    usual = "smooth=200 solve=50"
    job(tmp_path, usual, usual, "smooth=200 solve=1200", usual)
    straggler = profile_of(tmp_path, 2)
    straggler.set_host("node7")
    straggler.save()
    report = report_of(tmp_path)
    (finding,) = slow_ranks(report)
    assert finding["message"].startswith("Rank 2 on node7 is the slowest of 4")
    assert "in solve (1 run)" in finding["message"] and "takes longer" in finding["advice"]
    assert finding["time_ms"] == pytest.approx(1150, abs=300)

    times = [each["execution"]["total_execution_time_ms"] for each in report["processes"]]
    spread = row(report["ranks"], field="total_execution_time_ms", count=4, max_rank=2)
    assert [spread["min"], spread["median"], spread["max"]] == pytest.approx(
        [min(times), statistics.median(times), max(times)]
    )
    text = gputrace("report", tmp_path).stdout
    assert next(
        line for line in text.split("Over the 4 ranks")[1].splitlines() if "kernel time" in line
    ).endswith(" 2")
    assert gputrace("check", tmp_path, "--fail-on", "slow_rank").returncode == 1


def test_more_launches_are_told_from_slower_ones(tmp_path):
    (finding,) = slow_ranks(job(tmp_path, "solve=300", "solve=300 " * 4))
    assert "Rank 1 " in finding["message"] and "in solve (4 runs)" in finding["message"]
    assert "more often" in finding["advice"]


def test_a_long_wait_names_the_call_and_its_line(tmp_path):
    (finding,) = slow_ranks(job(tmp_path, "wait=1500", "wait=10", "wait=10"))
    assert "Rank 0 " in finding["message"] and "in clWaitForEvents" in finding["message"]
    assert finding["stack"][0]["line"] == line_of("reports/ranks/rank.c", "// awaits")


@pytest.mark.parametrize(
    ("work", "named"), [("solve=1200", "in solve"), ("sleep=1200", "in its own code")]
)
def test_the_rank_that_waits_in_a_collective_is_not_blamed(tmp_path, work, named):
    waits, late = "ncclDevKernel_AllReduce=1300", f"{work} ncclDevKernel_AllReduce=1"
    (finding,) = slow_ranks(job(tmp_path, waits, late))
    assert "Rank 1 " in finding["message"] and named in finding["message"]


def test_a_rank_with_less_to_do_makes_none_slow(tmp_path):
    usual = "wait=2500"
    assert slow_ranks(job(tmp_path, usual, usual, "wait=500 sleep=2000", usual)) == []


def test_killed_and_missing_ranks_are_gaps_and_set_no_standard(tmp_path):
    report = job(tmp_path, "wait=2000", "kill", "kill", None, "wait=2000", "kill", None, None)
    assert [each["rank"] for each in report["processes"]] == [0, 1, 2, 4, 5]
    assert "ranks 3, 6-7" in row(report["gaps"], code="missing_rank")["why"]
    killed = [gap["why"].split()[1] for gap in report["gaps"] if gap["code"] == "unfinished_rank"]
    assert killed == ["1", "2", "5"]
    assert slow_ranks(report) == []


def test_jobs_are_not_compared_with_each_other(tmp_path):
    job(tmp_path, "solve", "solve", job_id=1)
    report = job(tmp_path, "solve solve solve", "solve solve solve", job_id=2)
    launches = [each for each in report["ranks"] if each["field"] == "kernel_submissions"]
    assert [(each["run"], each["min"], each["max"]) for each in launches] == [(0, 1, 1), (1, 3, 3)]


def test_processes_that_share_a_rank_add_up(tmp_path):
    job(tmp_path, "solve", "solve")
    report = job(tmp_path, None, "solve solve")
    spread = row(report["ranks"], field="kernel_submissions")
    assert (spread["count"], spread["min"], spread["max"], spread["max_rank"]) == (2, 1, 3, 1)


def test_another_hosts_profile_is_reported_without_its_binaries(trace, tmp_path):
    program = shutil.copy(RANK, tmp_path / "far-program")
    (path,) = trace(program, "solve", "kill", env=launched("MPICH", 0, 1), status=None).profiles
    program.unlink()
    profile = Profile(path)
    profile.set_host("node7")
    profile.save()
    report = report_of(path)
    assert row(report["processes"], host="node7", rank=0)["state"] == "unknown"
    assert row(report["kernels"], name="solve")["count"] == 1
    assert any("far-program" in gap["why"] for gap in report["gaps"])


@pytest.mark.vendor
def test_open_mpi_jobs(tmp_path):
    program, source = tmp_path / "rank", ROOT / "tests/reports/ranks/rank.c"
    flags = ["-g", "-DWITH_MPI", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{ROOT}"]
    compiled = run("mpicc", *flags, source, "-o", program, "-lOpenCL", "-pthread")
    assert compiled.returncode == 0, compiled.stderr

    # On this machine alone: loopback and shared memory.
    mpirun = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--host", "localhost:4"]
    mpirun += [
        "--mca",
        "pml",
        "ob1",
        "--mca",
        "btl",
        "self,vader",
        "--mca",
        "oob_tcp_if_include",
        "lo",
    ]
    traced = ["env", f"LD_PRELOAD={PRELOAD}", f"GPUTRACE_DIR={tmp_path / 'job'}", program]
    usual, slow = [*traced, "solve=100", "barrier"], [*traced, "solve=1500", "barrier"]
    result = run(*mpirun, "-n", 2, *usual, ":", "-n", 1, *slow, ":", "-n", 1, *usual)
    assert result.returncode == 0, result.stderr
    report = report_of(tmp_path / "job")
    assert [(each["run"], each["rank"]) for each in report["processes"]] == [
        (0, n) for n in range(4)
    ]
    (finding,) = slow_ranks(report)
    assert finding["message"].startswith(f"Rank 2 on {report['processes'][2]['host']} ")
    assert "in solve" in finding["message"]

    result = gputrace("run", "-d", tmp_path / "run", *mpirun, "-n", 4, program, "solve", "barrier")
    assert result.returncode == 0 and "Over the 4 ranks" in result.stderr
