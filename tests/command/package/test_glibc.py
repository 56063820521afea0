"""The wheel under the real loaders of glibc 2.28 and of the newest glibc."""

import re
import shutil

import pytest

from command.package.installing import (
    ITS_LAUNCHES,
    POCL,
    REAL_PROGRAM,
    launches_by,
    report_by,
    succeed,
)
from harness import CACHE, ROOT, line_of

pytestmark = pytest.mark.vendor

SYSROOT = CACHE / "portable/x86_64-conda-linux-gnu/sysroot"
OPENCL_LOADER = CACHE / "portable-opencl/lib"
GLIBC = {"oldest": SYSROOT / "lib64", "newest": CACHE / "newest-glibc/usr/lib/x86_64-linux-gnu"}
THREADS, CHILDREN, ROUNDS = 4, 8, 500


def under(glibc):
    """The start of a command line. The oldest loader knows nothing of this machine's libraries."""
    loader = GLIBC[glibc] / "ld-linux-x86-64.so.2"
    return loader, "--inhibit-cache", "--library-path", f"{GLIBC[glibc]}:{OPENCL_LOADER}"


@pytest.fixture(scope="session")
def programs(shared):
    """PoCL cannot be used after a fork, so the program runs on the test driver."""

    def build(into):
        into.mkdir()
        libraries = SYSROOT / "usr/lib64"
        old = f"--sysroot={SYSROOT}", f"-B{libraries}", f"-L{libraries}", "-idirafter/usr/include"
        cc = "cc", *old, "-g", f"-I{ROOT}", "-D_GNU_SOURCE", "-DCL_TARGET_OPENCL_VERSION=300"
        succeed(*cc, "-shared", "-fPIC", ROOT / "tests/drivers/instant.c", "-o", into / "driver.so")
        linked = OPENCL_LOADER / "libOpenCL.so.1", "-pthread", "-ldl"
        succeed(*cc, ROOT / "tests/command/package/forking.c", *linked, "-o", into / "forking")

    return shared("old-programs", build)


def trace_forking(glibc, library, programs, directory, **variables):
    """Returns the version of the glibc that it ran on."""
    variables |= {"LD_PRELOAD": library, "OCL_ICD_VENDORS": programs / "driver.so"}
    traced = succeed(*under(glibc), programs / "forking", cwd=directory, env=variables)
    assert traced.stderr.count("gputrace report") == 1 + CHILDREN
    return traced.stdout.strip()


def check_counts(report):
    counts = [
        (each["memory"]["kernel_submissions"], each["memory"]["device_memory_used"], each["state"])
        for each in report["processes"]
    ]
    child, parent = (ROUNDS, 1000, "exited"), (THREADS * ROUNDS, THREADS * 1000, "exited")
    assert sorted(counts) == [child] * CHILDREN + [parent]
    leaked = [each for each in report["allocations"] if each["live_count"]]
    lines = {frame["line"] for each in leaked for frame in each["stack"][1:2]}
    assert lines == {line_of("command/package/forking.c", "// leaked")}


@pytest.mark.parametrize("timeline", ["off", "on"])
@pytest.mark.parametrize("glibc", GLIBC)
def test_it_traces_a_threaded_forking_program(venv, programs, tmp_path, glibc, timeline):
    library = venv / "lib/libgputrace.so"
    version = trace_forking(glibc, library, programs, tmp_path, GPUTRACE_TIMELINE=timeline)
    assert version == "2.28" if glibc == "oldest" else int(version.split(".")[1]) >= 43
    check_counts(report_by(*under(glibc), venv / "bin/gputrace", of=tmp_path))


def test_the_library_works_when_it_is_copied_alone(venv, programs, tmp_path):
    alone = shutil.copy(venv / "lib/libgputrace.so", tmp_path)
    assert trace_forking("oldest", alone, programs, tmp_path) == "2.28"
    check_counts(report_by(venv / "bin/gputrace", of=tmp_path))


def test_an_inherited_preload_leaves_other_programs_alone(venv, tmp_path):
    getconf = *under("oldest"), SYSROOT / "usr/bin/getconf", "GNU_LIBC_VERSION"
    result = succeed(*getconf, cwd=tmp_path, env={"LD_PRELOAD": venv / "lib/libgputrace.so"})
    assert (result.stdout, result.stderr, list(tmp_path.iterdir())) == ("glibc 2.28\n", "", [])


def test_the_command_needs_nothing_but_glibc(venv):
    listing = succeed(*under("oldest"), "--list", venv / "bin/gputrace").stdout
    loaded = re.findall(r"=> (/.*) \(", listing)
    assert any("libdw" in each for each in loaded)
    assert [each for each in loaded if not each.startswith((str(SYSROOT), str(venv)))] == []


def test_it_traces_a_real_program_under_the_newest_glibc(venv, tmp_path):
    loader = GLIBC["newest"] / "ld-linux-x86-64.so.2", "--library-path", GLIBC["newest"]
    program = shutil.which(REAL_PROGRAM[0]), *REAL_PROGRAM[1:]
    succeed(*loader, "--preload", venv / "lib/libgputrace.so", *program, cwd=tmp_path, env=POCL)
    assert launches_by(venv / "bin/gputrace", of=tmp_path) == ITS_LAUNCHES
