"""Whatever becomes of the directory, the program runs on and one line says what happened."""

import shutil
import time

import pytest

from harness import report_of
from safety.apis import ON_NETWORK, OPENCL, jobs_in, warnings_in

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
