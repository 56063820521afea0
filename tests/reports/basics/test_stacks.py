"""File and line, and what happens when the binary is no longer the one that ran."""

import os
import shutil
import socket

import pytest

from harness import COMMAND, ROOT, built, gputrace, line_of, report_of, row, run

SOURCE = "reports/basics/workload.c"


def positions(allocation):
    return [(frame["function"], frame["line"]) for frame in allocation["stack"]]


def kept_positions():
    markers = {"make_buffer": "at: inlined", "keep_pinned": "at: kept", "main": "at: main"}
    return [(function, line_of(SOURCE, marker)) for function, marker in markers.items()]


def kept(report):
    return row(report["allocations"], kind="host")


def gaps(report):
    return [gap["code"] for gap in report["gaps"]]


def test_inlined_frames_have_their_own_lines(workload):
    allocation = kept(workload.report)
    assert positions(allocation) == kept_positions()
    assert {frame["file"] for frame in allocation["stack"]} == {str(ROOT / "tests" / SOURCE)}


def test_one_line_is_one_row_over_threads_and_addresses(workload):
    scratch = row(workload.report["allocations"], count=6, bytes=900)
    assert positions(scratch)[1:] == [("use_scratch", line_of(SOURCE, "at: scratch"))]


def test_cpp_frames_are_demangled_and_start_outside_the_runtime(trace):
    (allocation,) = trace(built("reports/basics/templates")).report["allocations"]
    functions, lines = zip(*positions(allocation))
    markers = "at: template", "at: lambda", "at: main"
    assert list(lines) == [line_of("reports/basics/templates.cpp", marker) for marker in markers]
    assert functions[0] == "physics::Grid<double>::resize"
    assert functions[1].startswith("main::{lambda")


@pytest.mark.parametrize(
    "flags", [["-gdwarf-4"], ["-gsplit-dwarf", "-g"], ["-g", "-gz", "-no-pie"]]
)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_lines_from_other_compilers_and_kinds_of_dwarf(trace, tmp_path, compiler, flags):
    source = ROOT / "tests" / SOURCE
    options = ["-O1", "-fno-optimize-sibling-calls", "-DCL_TARGET_OPENCL_VERSION=300", *flags]
    compiled = run(compiler, *options, source, "-o", "app", "-lOpenCL", "-pthread", cwd=tmp_path)
    assert compiled.returncode == 0, compiled.stderr
    assert positions(kept(trace(tmp_path / "app").report)) == kept_positions()


def test_paths_have_no_detours(trace, edited, tmp_path):
    source = ROOT / "tests" / SOURCE
    options = ["-g", "-DCL_TARGET_OPENCL_VERSION=300", "-o", tmp_path / "app"]
    relative = f"../tests/./{SOURCE}"
    assert run("cc", *options, relative, "-lOpenCL", "-pthread", cwd=ROOT / "docs").returncode == 0
    stack = kept(trace(tmp_path / "app").report)["stack"]
    assert {frame["file"] for frame in stack} == {str(source)}

    edited.set_script_stack([("step", "/home/me/runs/../train.py", 30)])
    (frame,) = kept(report_of(edited.save(tmp_path / "a.gputrace")))["stack"]
    assert frame["file"] == "/home/me/train.py"


@pytest.mark.parametrize("flags", [[], ["-g"]])
def test_text_passes_over_the_standard_librarys_frames(trace, tmp_path, flags):
    (tmp_path / "app.cpp").write_text("""
        #include <CL/cl.h>
        #include <thread>
        void worker() { clCreateBuffer(nullptr, 0, 1, nullptr, nullptr); }
        int main() { std::thread(worker).join(); }
    """)
    assert run("c++", *flags, "app.cpp", "-lOpenCL", "-pthread", cwd=tmp_path).returncode == 0
    traced = trace(tmp_path / "a.out")
    assert "std::" in row(traced.report["findings"], rule="failed_call")["stack"][1]["function"]
    text = gputrace("report", traced.directory).stdout
    assert "at worker (" in text and "std::" not in text


def test_a_separate_debug_file_is_found(trace, tmp_path):
    shutil.copy(built("reports/basics/workload"), tmp_path / "app")
    script = "objcopy --only-keep-debug app app.dbg; objcopy -S --add-gnu-debuglink=app.dbg app"
    assert run("sh", "-ec", script, cwd=tmp_path).returncode == 0
    traced = trace(tmp_path / "app")
    assert positions(kept(traced.report)) == kept_positions()

    shutil.copy(built("reports/basics/templates"), tmp_path / "app.dbg")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        text = gputrace("report", traced.directory, env={"DEBUGINFOD_URLS": url}).stdout
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "app+0x" in text
    assert "templates.cpp" not in text


@pytest.mark.parametrize(
    ("program", "change", "gap"),
    [
        (
            "workload",
            lambda app: shutil.copy(built("reports/basics/templates"), app),
            "binary_changed",
        ),
        ("workload", os.remove, "binary_missing"),
        ("workload", os.utime, None),
        ("workload_without_id", os.utime, "binary_changed"),
    ],
)
def test_a_changed_binary_gives_no_wrong_line(trace, tmp_path, program, change, gap):
    app = shutil.copy(built(f"reports/basics/{program}"), tmp_path / "app")
    traced = trace(app)
    assert positions(kept(traced.report)) == kept_positions()
    change(app)
    report = report_of(traced.directory)
    assert gaps(report) == ([gap] if gap else [])
    assert set(positions(kept(report))) == ({(None, None)} if gap else set(kept_positions()))


def test_a_fifo_that_a_profile_names_is_not_opened(edited, tmp_path):
    fifo = tmp_path / "fifo"
    os.mkfifo(fifo)
    profile = edited.move_modules(fifo).save(tmp_path / "a.gputrace")
    assert set(gaps(report_of(profile))) == {"binary_missing"}
    calls = tmp_path / "calls"
    run("strace", "-o", calls, "-e", "trace=%file", COMMAND, "report", profile)
    naming = [line for line in calls.read_text().splitlines() if str(fifo) in line]
    assert naming
    assert not [line for line in naming if line.startswith("open")]


def test_text_leads_with_the_users_own_script_line(edited, tmp_path):
    frames = [
        ("enqueue", "<pyopencl invoker for 'fill'>", 5),
        ("empty", "/venv/lib/python3.12/site-packages/pyopencl/array.py", 10),
        ("__enter__", "/usr/lib/python3.12/contextlib.py", 20),
        ("step", "/home/me/train.py", 30),
        ("wrapper", "/usr/lib/python3.12/functools.py", 35),
        ("<module>", "/home/me/train.py", 40),
    ]
    profile = edited.set_script_stack(frames).save(tmp_path / "a.gputrace")
    stack = kept(report_of(profile))["stack"]
    assert [(each["function"], each["file"], each["line"]) for each in stack] == frames
    text = gputrace("report", profile).stdout
    assert "  step (train.py:30) < <module> (train.py:40)\n" in text
    assert "from <module> (train.py:40)" in text
    assert [name for name in ("invoker", "array.py", "functools.py") if name in text] == []
    edited.set_script_stack([("other", "/home/me/other.py", 1)]).save(tmp_path / "b.gputrace")
    changes = gputrace("diff", profile, tmp_path / "b.gputrace").stdout
    assert "leak at step (train.py:30) < <module> (train.py:40)\n" in changes


@pytest.mark.parametrize("typed", ["<stdin>", "<string>", "<ipython-input-3-8f1c>"])
def test_typed_code_is_the_users_own(edited, tmp_path, typed):
    edited.set_script_stack([("empty", "/venv/site-packages/array.py", 10), ("cell", typed, 2)])
    assert f"at cell ({typed}:2)" in gputrace("report", edited.save(tmp_path / "a.gputrace")).stdout


def test_a_librarys_ways_to_the_driver_are_one_owner(edited, tmp_path):
    for pid, way in enumerate(["empty", "zeros"], 1):
        frames = [(way, "/venv/site-packages/array.py", 10), ("step", "/home/me/train.py", 30)]
        edited.set_script_stack(frames).set(pid=pid).save(tmp_path / f"{pid}.gputrace")
    live = gputrace("report", tmp_path).stdout.split("Still allocated")[1].split("\n\n")[0]
    assert live.count("step (train.py:30)") == 1
