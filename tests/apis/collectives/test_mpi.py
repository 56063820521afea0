import functools
from pathlib import Path

import pytest

from apis.collectives.jobs import LAUNCHERS, findings, live_and_killed
from harness import PRELOAD, ROOT, gputrace, line_of, report_of, row, run
from reports.views.profiles import Profile

HERE = Path(__file__).parent

# Waiting ranks spin, so the longer scenarios are for test-vendor.
on_both = pytest.mark.parametrize(
    "mpi", ["mpich", pytest.param("openmpi", marks=pytest.mark.vendor)]
)
at_length = pytest.mark.parametrize(
    "mpi", [pytest.param(name, marks=pytest.mark.vendor) for name in LAUNCHERS]
)
pytestmark = [pytest.mark.unsanitized, pytest.mark.timed]


def line(marker):
    return line_of("apis/collectives/job.c", f"// {marker}")


@pytest.fixture(scope="session")
def compiled(tmp_path_factory):
    @functools.cache
    def compile_for(mpi, source, *flags):
        output = tmp_path_factory.mktemp(mpi) / Path(source).stem
        compiler = f"mpif90.{mpi}" if source.endswith(".f90") else f"mpicc.{mpi}"
        flags += ("-g", "-w", "-DCL_TARGET_OPENCL_VERSION=300", f"-I{ROOT}")
        result = run(compiler, *flags, HERE / source, "-o", output, "-lOpenCL")
        assert result.returncode == 0, result.stderr
        return output

    return compile_for


@pytest.fixture
def job(mpi, compiled, tmp_path):
    def command(ranks, *arguments, preload=PRELOAD, source="job.c", variables=()):
        traced = [f"LD_PRELOAD={preload}", f"GPUTRACE_DIR={tmp_path}", "GPUTRACE_SUMMARY=off"]
        program = ["env", *traced, *variables, compiled(mpi, source), *arguments]
        return [*LAUNCHERS[mpi].split(), "-n", ranks, *program]

    return command


def finish(command):
    result = run(*command)
    assert result.returncode == 0, result.stderr
    return result.stdout


def hangs(job, tmp_path, *arguments):
    """The finding while the job lives, and after it was killed."""
    reports = live_and_killed(job(*arguments), tmp_path, lambda report: findings(report, "hang"))
    for report in reports:
        assert report["verdict"]["bound"] == "stuck" and not findings(report, "slow_rank")
        yield row(report["findings"], rule="hang")


@on_both
def test_counts_and_bytes_are_exact_and_a_balanced_job_has_no_finding(job, tmp_path):
    finish(job(2, 30, "every", 0))
    report = report_of(tmp_path)
    counted = {each["name"][4:]: (each["count"], each["bytes"]) for each in report["collectives"]}
    assert counted == {
        **dict.fromkeys(["Init", "Finalize", "Barrier", "Wait", "Waitall"], (2, 0)),
        "Allreduce": (60, 60 * 64),
        "Bcast": (2, 2 * 60),
        "Allgather": (2, 2 * 24),
        "Gather": (2, 2 * 8),
        "Scatter": (2, 2 * 7),
        "Allgatherv": (2, 4 + 8),
        "Alltoallv": (2, 2 * 6),
        "Iallreduce": (2, 2 * 36),
        "Irecv": (2, 2 * 11),
        "Isend": (2, 2 * 10),
        "Reduce": (1, 0),
    }
    assert {each["api"] for each in report["collectives"]} == {"mpi"}
    assert {each["api"] for each in report["calls"]} == {"opencl"}
    assert findings(report, "slow_rank") + findings(report, "hang") == []


@on_both
def test_a_program_without_a_gpu_leaves_nothing(job, tmp_path):
    finish(job(2, 0, "no_gpu", 0))
    assert list(tmp_path.iterdir()) == []


@on_both
@pytest.mark.parametrize("order", ["{ours} {theirs}", "{theirs} {ours}"])
def test_another_tool_sees_every_call_and_so_do_we(job, mpi, compiled, tmp_path, order):
    tool = compiled(mpi, "other_tool.c", "-shared", "-fPIC")
    assert finish(job(1, 3, preload=order.format(ours=PRELOAD, theirs=tool))) == "saw 3\n"
    assert row(report_of(tmp_path)["collectives"], name="MPI_Allreduce")["count"] == 3


@at_length
def test_fortran_is_seen(job, tmp_path):
    finish(job(2, source="sum.f90"))
    assert row(report_of(tmp_path)["collectives"], name="MPI_Allreduce", count=2)["bytes"] == 40


@on_both
def test_collectives_can_be_switched_off(job, tmp_path):
    finish(job(1, 2, variables=["GPUTRACE_COLLECTIVES=off"]))
    assert report_of(tmp_path)["collectives"] == []


@on_both
def test_a_slow_rank_is_named_with_its_line(job, tmp_path):
    def is_ready(report):
        return any(each["count"] >= 20 for each in report["collectives"])

    for report in live_and_killed(job(2, 1000, "slow", 1), tmp_path, is_ready):
        finding = row(report["findings"], rule="slow_rank")
        assert finding["message"].startswith("Rank 1 ")
        assert f"in read_batch (job.c:{line('reads')}), sleeping" in finding["message"]
        assert finding["stack"][0]["line"] == line("reads")
        assert row(report["ranks"], field="communication_ms")["max_rank"] == 0
        assert findings(report, "hang") == []


@on_both
def test_a_rank_that_never_arrives_is_named_with_its_line(job, tmp_path):
    for finding in hangs(job, tmp_path, 3, 9, "stuck", 2):
        assert finding["message"].startswith("Rank 2 never entered all-reduce 5; it ")
        assert f"in read_batch (job.c:{line('stuck')}), waiting for I/O." in finding["message"]
        assert f"re in MPI_Allreduce at main (job.c:{line('sums')})" in finding["message"]
        assert "ranks 0-1 " in finding["message"]
        assert finding["stack"][0]["line"] == line("stuck")

    # Another host, whose clock is an hour ahead.
    (late,) = [each for each in map(Profile, tmp_path.glob("*.gputrace")) if each["rank"] == 2]
    late.set_host("node7")
    late["start_unix_ns"] += 3600 * 10**9
    late.save()
    for profile in map(Profile, tmp_path.glob("*.gputrace")):
        profile["job"] = 1
        profile.save()
    report = report_of(tmp_path)
    assert "node7" in row(report["gaps"], code="unsynchronised_clocks")["why"]
    assert "Rank 2 never entered" in row(report["findings"], rule="hang")["message"]

    late.path.unlink()
    report = report_of(tmp_path)
    assert "rank 2" in row(report["gaps"], code="missing_rank")["why"]
    assert "Ranks 0-1 were in MPI_Allreduce" in row(report["findings"], rule="hang")["message"]


@at_length
def test_top_names_the_rank_that_never_arrives(job, tmp_path):
    def is_named(_):
        return "Rank 1 never entered all-reduce 5" in gputrace("top", "--once", tmp_path).stdout

    live, _ = live_and_killed(job(2, 9, "stuck", 1), tmp_path, is_named)
    assert {each["state"] for each in live["processes"]} == {"running"}


@at_length
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (
            (3, 9, "other", 1),
            "Rank 1 entered barrier as collective 5, where the others entered all",
        ),
        ((2, 4, "skips", 0), "Rank 0 entered finalize as collective 5, where rank 1 entered all"),
        ((4, 9, "stuck_in_half", 3), "Rank 3 never entered all-reduce 4 in a communicator of 2"),
        ((2, 9, "silent", 1), f"in main (job.c:{line('silent')}), sleeping. Rank 0 "),
    ],
    ids=lambda each: each[2] if isinstance(each, tuple) else "",
)
def test_other_hangs(job, tmp_path, arguments, words):
    for finding in hangs(job, tmp_path, *arguments):
        assert words in finding["message"]


@on_both
def test_another_size_is_named_when_mpi_ends_the_job_over_it(job, tmp_path):
    assert run(*job(3, 9, "larger", 1)).returncode != 0
    assert row(report_of(tmp_path)["findings"], rule="hang")["message"].startswith(
        "Rank 1 entered all-reduce of 128 bytes as collective 5, where the others entered "
        "all-reduce of 64 bytes."
    )
    assert gputrace("check", tmp_path, "--fail-on", "hang").returncode == 1
