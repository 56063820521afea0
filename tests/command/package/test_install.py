"""Installs gputrace in each way that a stranger would, away from the checkout, and traces."""

import os
import re
import select
import subprocess
from pathlib import Path

import pytest

from command.package.installing import (
    ITS_LAUNCHES,
    POCL,
    REAL_PROGRAM,
    fresh_venv,
    launches_by,
    succeed,
)
from harness import CACHE, COMMAND, ROOT, environment

pytestmark = pytest.mark.vendor


def check_that_it_traces(prefix, directory):
    command = prefix / "bin/gputrace"
    succeed(command, "run", "-d", "run", "--", *REAL_PROGRAM, cwd=directory, env=POCL)
    assert launches_by(command, of=directory / "run") == ITS_LAUNCHES

    library = succeed(command, "library").stdout.removesuffix("\n")
    assert library == str(prefix / "lib/libgputrace.so")
    preload = {"LD_PRELOAD": library, "GPUTRACE_DIR": "preloaded"}
    succeed(*REAL_PROGRAM, cwd=directory, env=POCL | preload)
    assert launches_by(command, of=directory / "preloaded") == ITS_LAUNCHES


def test_the_wheel_traces_from_a_fresh_venv(venv, tmp_path):
    check_that_it_traces(venv, tmp_path)


def test_pip_installs_from_a_git_url_and_uninstalls(tmp_path):
    venv = tmp_path / "venv"
    # The empty cache makes the build fetch its own headers. Unoptimised, it takes half as long.
    variables = {"XDG_CACHE_HOME": tmp_path / "cache", "SKBUILD_CMAKE_BUILD_TYPE": "None"}
    fresh_venv(venv, f"git+{ROOT.as_uri()}", env=variables)
    check_that_it_traces(venv, tmp_path)

    succeed(venv / "bin/pip", "uninstall", "--yes", "gputrace")
    assert [path for path in venv.rglob("*gputrace*") if path.is_file()] == []


def test_after_the_deb_the_library_needs_no_path(packages, tmp_path):
    (deb,) = packages.glob("*.deb")
    script = Path(__file__).with_name("with_deb.sh")
    as_root = ["sudo"] if os.geteuid() else []
    succeed(*as_root, "unshare", "--mount", "bash", script, deb, *REAL_PROGRAM, cwd=tmp_path)
    for way in "preloaded", "run":
        assert launches_by(COMMAND, of=tmp_path / way) == ITS_LAUNCHES
    assert "libdw1" in succeed("dpkg-deb", "--field", deb, "Depends").stdout


def test_the_tarball_runs_under_a_path_with_a_space(packages, tmp_path):
    (tarball,) = packages.glob("*.tar.gz")
    succeed("tar", "-xf", tarball, "-C", tmp_path)
    tree = (tmp_path / tarball.name.removesuffix(".tar.gz")).rename(tmp_path / "my tools")
    command = tree / "bin/gputrace"
    succeed(command, "run", "-d", "profiles", "--", *REAL_PROGRAM, cwd=tmp_path, env=POCL)
    assert launches_by(command, of=tmp_path / "profiles") == ITS_LAUNCHES


def test_each_bundled_library_has_its_licence_and_source(venv):
    notices = venv / "share/doc/gputrace"
    assert (notices / "LICENSE").is_file()
    assert (notices / "NOTICE").is_file()
    sources = (notices / "bundled/SOURCES").read_text()
    package_of = dict(re.findall(r"^(\S+): conda-forge's (\S+) \S+ \S+$", sources, re.M))
    assert set(package_of) == {library.name for library in (venv / "lib/gputrace").iterdir()}
    assert all(any((notices / "bundled" / each).iterdir()) for each in package_of.values())


def test_no_binary_names_the_machine_that_built_it(venv):
    binaries = [venv / "bin/gputrace", venv / "lib/libgputrace.so", *venv.glob("lib/gputrace/*")]
    paths = bytes(CACHE), bytes(ROOT) + b"/"
    assert [
        each.name for each in binaries if any(path in each.read_bytes() for path in paths)
    ] == []


def test_top_finds_the_hosts_terminfo(venv, tmp_path):
    ours, theirs = os.openpty()
    variables = {"TERM": "xterm", "TERMINFO": None, "TERMINFO_DIRS": None, "HOME": tmp_path}
    command = [venv / "bin/gputrace", "top", tmp_path]
    screen = b""
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=environment(variables)) as top:
        while b"q quits" not in screen and select.select([ours], [], [], 30)[0]:
            screen += os.read(ours, 4096)
        os.write(ours, b"q")
    os.close(ours)
    os.close(theirs)
    assert top.returncode == 0
    assert b"\x1b[?1049h" in screen  # xterm's alternate screen
