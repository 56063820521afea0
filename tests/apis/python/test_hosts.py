"""However Python gets into a process, and interpreters whose frames cannot be read."""

import shlex
from pathlib import Path

import pytest

from apis.python.interpreters import (
    ENVIRONMENT,
    HERE,
    SYSTEM,
    configured,
    from_conda,
    on_every_version,
    python_frames,
    script,
)
from harness import ROOT, built, row, run

IMPOSTOR = built("apis/python/libimpostor.so")
FIRST = "import sys\ndef f(): sys.leak(10)\nf()"
SECOND = "import sys\n\ndef g(): sys.leak(20)\ng()"


def outline(traced, size):
    """The host's functions, and the scripts' with their lines."""
    stack = row(traced.report["allocations"], bytes=size)["stack"]
    return [
        frame["function"] if frame["module"] else f"{frame['function']}:{frame['line']}"
        for frame in stack
        if not frame["module"] or (frame["file"] or "").endswith("host.c")
    ]


def assert_both_runs_have_their_lines(traced):
    assert outline(traced, 10) == ["allocate", "leak", "f:2", "<module>:3", "run_script", "main"]
    assert outline(traced, 20) == ["allocate", "leak", "g:3", "<module>:4", "run_script", "main"]
    for without_python in (1, 2 + 2, 3, 5):
        assert outline(traced, without_python) == ["allocate", "main"]
    assert not {gap for gap in traced.gaps if "python" in gap}


@on_every_version
def test_loaded_late_and_privately_then_restarted(python, trace):
    folder, name, home = configured(python, "LIBDIR", "LDVERSION", "prefix")
    library = Path(folder) / f"libpython{name}.so.1.0"
    traced = trace(built("apis/python/host"), library, FIRST, SECOND, env={"PYTHONHOME": home})
    assert_both_runs_have_their_lines(traced)


def test_linked_into_a_program_with_code_of_its_own(trace, tmp_path):
    folder, name, needs, home = configured(SYSTEM, "LIBPL", "LIBRARY", "MODLIBS", "prefix")
    whole = "-Wl,--whole-archive", Path(folder) / name, "-Wl,--no-whole-archive"
    libraries = *(word for word in shlex.split(needs) if word.startswith("-l")), "-lm", "-lOpenCL"
    host = tmp_path / "host"
    options = "-g", "-no-pie", "-rdynamic", f"-I{ROOT}", "-o", host
    linked = run("cc", *options, HERE / "host.c", *whole, *libraries)
    assert linked.returncode == 0, linked.stderr
    traced = trace(host, "", FIRST, SECOND, env={"PYTHONHOME": home})
    assert_both_runs_have_their_lines(traced)
    functions = [f["function"] or "" for f in row(traced.report["allocations"], bytes=10)["stack"]]
    assert not [function for function in functions if function.startswith(("Py", "_Py"))]


@pytest.mark.parametrize(
    ("python", "cause"),
    [
        from_conda("3.9", "another version (3.9."),
        from_conda("3.13t", "a free-threaded build (3.13."),
        from_conda("3.14t", "a free-threaded build (3.14."),
        from_conda("pypy", "PyPy"),
    ],
)
def test_other_interpreters_get_native_stacks_and_a_gap(python, cause, trace):
    traced = trace(python, "-c", "import tinycl; tinycl.allocate(7)", env=ENVIRONMENT)
    stack = row(traced.report["allocations"], bytes=7)["stack"]
    assert len(stack) > 3
    assert not python_frames(stack)
    assert cause in row(traced.report["gaps"], code="python_unsupported")["why"]


@pytest.mark.parametrize(
    ("version", "cause"),
    [
        ("3.99.0 (main)", "another version (3.99.0)"),
        ("3.14.0a7 (main)", "another version (3.14.0a7)"),
        ("2.7.18 (default)", "another version (2.7.18)"),
        ("3.12.1 (main)", "a modified build (3.12.1)"),
        ("3.14.0rc1 (main)", "a modified build (3.14.0rc1)"),
    ],
)
def test_an_unknown_build_is_not_read(version, cause, trace):
    traced = trace(built("apis/python/host"), IMPOSTOR, env={"IMPOSTOR_VERSION": version})
    assert outline(traced, 3) == ["allocate", "main"]
    assert cause in row(traced.report["gaps"], code="python_unsupported")["why"]


def test_a_second_copy_of_python_is_a_gap(trace):
    code = (
        f"import ctypes, tinycl; tinycl.allocate(1); ctypes.CDLL('{IMPOSTOR}')\ntinycl.allocate(2)"
    )
    traced = trace(SYSTEM, "-c", code, env=ENVIRONMENT)
    assert python_frames(row(traced.report["allocations"], bytes=2)["stack"])[-1]["line"] == 2
    assert "several copies" in row(traced.report["gaps"], code="python_unsupported")["why"]


def test_looking_for_python_does_not_wait_for_a_constructor(trace):
    traced = trace(built("apis/python/host"), built("apis/python/libwaiter.so"), timeout=30)
    assert outline(traced, 6) == ["allocate"]


def test_without_stacks_there_is_only_the_caller(trace):
    traced = trace(SYSTEM, script("leaks.py"), env=ENVIRONMENT | {"GPUTRACE_STACKS": "none"})
    (only,) = traced.report["allocations"]
    assert len(only["stack"]) == 1
