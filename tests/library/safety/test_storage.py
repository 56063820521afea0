"""Whatever becomes of the directory, the program runs on and one line says what happened."""

import shutil
import time
from pathlib import Path

import pytest

from harness import PRELOAD, built, gputrace, report_of
from library.safety.apis import ON_NETWORK, OPENCL, jobs_in, warnings_in

SNAPSHOT_PERIOD_AT = 192  # in struct profile_header
GROWS = "pauses_then_needs_more_room"


def one_warning(stderr, *words):
    (warning,) = warnings_in(stderr)
    assert all(word in warning for word in words), warning
    assert "kernel submissions" in stderr


def in_own_mounts(script):
    return ["unshare", "--map-root-user", "--mount", "sh", "-ec", f'{script}; exec "$@"', "sh"]


@pytest.mark.parametrize("directory", ["/proc/nowhere", "/dev/null", "/proc"])
def test_directory_that_cannot_be_written(trace, api, directory):
    traced = trace(api.program, "returns", env=api.env | {"GPUTRACE_DIR": directory})
    one_warning(traced.stderr, f"cannot write a profile in {directory}")


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["mapped", "snapshots"])
def test_file_size_limit_from_the_start(trace, api, env):
    traced = trace("prlimit", "--fsize=10", api.program, "returns", env=api.env | env)
    one_warning(traced.stderr, "File too large")
    assert list(traced.directory.iterdir()) == []


def test_standard_error_at_its_size_limit(trace):
    command = f"exec prlimit --fsize=0 {OPENCL.program} returns 2>log"
    assert trace("sh", "-c", command, env=OPENCL.env).returncode == 0


def test_file_size_limit_met_later(trace):
    traced = trace("prlimit", "--fsize=140000", OPENCL.program, GROWS, env=OPENCL.env, input="\n")
    one_warning(traced.stderr, "cannot update", "File too large")
    assert "2,003" in traced.stderr
    assert 100 < len(traced.report["kernels"]) < 2000
    assert traced.gaps


def test_no_room_for_the_timeline(trace):
    env = OPENCL.env | {"GPUTRACE_TIMELINE": "on"}
    traced = trace("prlimit", "--fsize=1000000", OPENCL.program, "returns", env=env)
    one_warning(traced.stderr, "timeline")
    assert (jobs_in(traced.report["total"]), traced.gaps) == (1, {"timeline_no_space"})


def test_rows_go_on_beyond_the_timeline(trace):
    traced = trace(
        OPENCL.program, "many_kernels", 5000, env=OPENCL.env | {"GPUTRACE_TIMELINE": "20K"}
    )
    assert [each["timed"] for each in traced.report["kernels"]] == [1] * 5000


@pytest.mark.unsanitized
def test_limit_on_address_space(trace):
    traced = trace("prlimit", "--as=200000000", OPENCL.program, "returns", env=OPENCL.env)
    assert jobs_in(traced.report["total"]) == 1


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["mapped", "snapshots"])
def test_directory_deleted_during_the_run(tmp_path, env):
    with OPENCL.start(tmp_path / "gone", GROWS, env=env) as process:
        shutil.rmtree(tmp_path / "gone")
        _, stderr = process.communicate("\n")
    assert process.returncode == 0
    one_warning(stderr, "No such file or directory")
    assert "gputrace report" not in stderr


@pytest.mark.vendor
@pytest.mark.parametrize(
    ("mount", "cause"), [("ro", "Read-only"), ("size=16k", "No space"), ("size=140k", "No space")]
)
def test_real_full_or_read_only_filesystem(trace, tmp_path, mount, cause):
    prefix = in_own_mounts(f"mount -t tmpfs -o {mount} none {tmp_path}")
    traced = trace(*prefix, OPENCL.program, GROWS, env=OPENCL.env, input="\n")
    one_warning(traced.stderr, cause)
    assert "2,003" in traced.stderr


def test_network_filesystem_gets_snapshots(tmp_path):
    with OPENCL.start(tmp_path, GROWS, env=ON_NETWORK) as process:
        deadline = time.monotonic() + 60
        while not (report := report_of(tmp_path))["allocations"] and time.monotonic() < deadline:
            time.sleep(0.2)
        assert (report["processes"][0]["state"], jobs_in(report["total"])) == ("running", 1)
        _, stderr = process.communicate("\n")
    report = report_of(tmp_path)
    assert (report["processes"][0]["state"], len(report["kernels"])) == ("exited", 2001)
    assert (warnings_in(stderr), len(list(tmp_path.iterdir()))) == ([], 1)


def test_run_killed_on_a_network_filesystem_says_what_is_lost(trace):
    assert trace(OPENCL.program, "killed", env=OPENCL.env | ON_NETWORK, status=-9).gaps


def launches_in(report):
    return report["total"]["memory"]["kernel_submissions"]


def await_report(directory, is_ready):
    deadline = time.monotonic() + 60
    while not is_ready(report := report_of(directory)) and time.monotonic() < deadline:
        time.sleep(0.2)
    return report


def test_file_grows_while_the_program_has_no_descriptor_left(trace, api):
    traced = trace(api.program, "runs_out_of_descriptors", env=api.env, status=-9)
    assert launches_in(traced.report) == 2003
    assert not traced.gaps & {"out_of_space", "snapshot"}


@pytest.mark.parametrize("ending", ["exit", "kill"])
def test_one_failed_growth_loses_nothing(tmp_path, ending):
    with OPENCL.start(tmp_path, "has_no_room_for_a_while") as process:
        if ending == "kill":
            await_report(tmp_path, lambda report: launches_in(report) == 2003)
            process.kill()
        process.communicate("\n")
    report = report_of(tmp_path)
    assert (launches_in(report), len(report["kernels"])) == (2003, 2001)
    assert {gap["code"] for gap in report["gaps"]} & {"out_of_space", "snapshot"} == (
        {"snapshot"} if ending == "kill" else set()
    )


def test_check_does_not_pass_a_profile_that_could_not_grow(trace):
    traced = trace("prlimit", "--fsize=140000", OPENCL.program, GROWS, env=OPENCL.env, input="\n")
    assert gputrace("check", traced.directory, "--max", "kernel_submissions=2000").returncode == 2


def test_disk_that_hangs_while_the_file_grows_does_not_hold_up_the_program(tmp_path):
    env = {"LD_PRELOAD": f"{PRELOAD} {built('library/safety/libslow_disk.so')}"}
    with OPENCL.start(tmp_path, "works_then_idles", env=env) as process:
        before = report_of(tmp_path)["time"]["wall_ms"]
        process.kill()
    assert before < 30_000  # the disk takes a minute
    assert "out_of_space" in {gap["code"] for gap in report_of(tmp_path)["gaps"]}


def test_idle_process_on_a_network_filesystem_writes_little_and_leaves_no_draft(tmp_path):
    def written():
        return int(Path(f"/proc/{process.pid}/io").read_text().split()[3])

    env = ON_NETWORK | {"GPUTRACE_TIMELINE": "on"}
    with OPENCL.start(tmp_path, "idles", env=env) as process:
        (profile,) = tmp_path.iterdir()
        await_report(tmp_path, launches_in)
        before, first = written(), profile.stat()
        deadline = time.monotonic() + 60
        while profile.stat().st_mtime_ns < first.st_mtime_ns + 1e9 and time.monotonic() < deadline:
            time.sleep(0.1)
        assert 0 < written() - before < 64 << 10
        process.kill()
    assert (list(tmp_path.iterdir()), profile.stat().st_ino) == ([profile], first.st_ino)
    assert profile.stat().st_blocks * 512 < 1 << 20
    assert jobs_in(report_of(tmp_path)["total"]) == 1


def test_ranks_of_a_large_job_write_less_often(trace):
    def period_ms(ranks):
        env = OPENCL.env | ON_NETWORK | {"PMI_RANK": 0, "PMI_SIZE": ranks}
        (profile,) = trace(OPENCL.program, "returns", env=env).profiles
        return int.from_bytes(profile.read_bytes()[SNAPSHOT_PERIOD_AT:][:4], "little")

    assert 2000 <= period_ms(4) < 30_000
    assert period_ms(4096) >= 64_000


def test_timeline_and_the_rows_beyond_it_reach_a_network_filesystem(trace):
    env = OPENCL.env | ON_NETWORK | {"GPUTRACE_TIMELINE": "2M"}
    traced = trace(OPENCL.program, "many_kernels", 3000, env=env)
    assert [each["timed"] for each in traced.report["kernels"]] == [1] * 3000
    assert '"kernel_2999"' in gputrace("report", traced.directory, "--format", "trace").stdout
