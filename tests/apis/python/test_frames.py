"""Stacks hold the Python frames that Python itself would show, on every version."""

import json
import os
from collections import Counter
from pathlib import Path

from apis.python.interpreters import (
    ENVIRONMENT,
    HERE,
    RELAY,
    configured,
    on_every_version,
    own_places,
    place,
    python_frames,
    script,
)
from harness import ROOT, row, run

pytestmark = on_every_version


def assert_stacks_are_pythons_own(traced):
    printed, reported = Counter(), Counter()
    for size, callers in map(json.loads, traced.stdout.splitlines()):
        printed[tuple(map(tuple, callers))] += size
    for each in traced.report["allocations"]:
        frames = [(f["function"], f["file"], f["line"]) for f in python_frames(each["stack"])]
        assert [function for function, _, _ in frames[:2]] == ["allocate", "leak"]
        reported[tuple(frames[2:])] += each["bytes"]
    assert printed
    assert reported == printed
    assert not {gap for gap in traced.gaps if "python" in gap}


def stack_of(traced, size):
    return row(traced.report["allocations"], bytes=size)["stack"]


def test_the_layout_is_that_of_the_headers(python, tmp_path):
    (headers,) = configured(python, "INCLUDEPY")
    sources = HERE / "layout.c", ROOT / "preload/python/layouts.c"
    compiled = run("cc", f"-I{ROOT}", f"-I{headers}", *sources, "-o", tmp_path / "layout")
    assert compiled.returncode == 0, compiled.stderr
    compared = run(tmp_path / "layout")
    assert (compared.stdout, compared.returncode) == ("", 0)


def test_each_leak_has_its_line(python, trace):
    traced = trace(python, script("leaks.py"), env=ENVIRONMENT)
    assert_stacks_are_pythons_own(traced)
    markers = "first line", "second line", "in a generator", "in a thread", *["in a worker"] * 2
    for size, marker in enumerate(markers, 1):
        assert own_places(stack_of(traced, size * 1000))[0] == place("leaks.py", f"# {marker}")
    modules = {frame["module"] for each in traced.report["allocations"] for frame in each["stack"]}
    assert not [name for name in modules if name and Path(name).name.startswith("python")]


def test_every_kind_of_frame(python, trace):
    assert_stacks_are_pythons_own(trace(python, script("constructs.py"), env=ENVIRONMENT))


def test_random_code_at_reused_addresses(python, trace):
    assert_stacks_are_pythons_own(trace(python, script("generated.py"), env=ENVIRONMENT))


def test_a_path_that_is_not_utf_8_keeps_its_bytes(python, trace, tmp_path):
    path = tmp_path / os.fsdecode("données-".encode() + b"\xff.py")
    path.write_text("import tinycl\ntinycl.allocate(1)\n")
    traced = trace(python, path, env=ENVIRONMENT | {"LC_ALL": "C"})
    assert os.fsencode(path) in traced.profiles[0].read_bytes()
    assert "données-" in python_frames(stack_of(traced, 1))[-1]["file"]


def test_python_frames_stand_in_their_place_among_native_ones(python, trace):
    rows = trace(python, script("callbacks.py"), RELAY, env=ENVIRONMENT).report["allocations"]
    assert sum(each["count"] for each in rows) == 6
    wanted = ["allocate", "innermost", "relay", "middle", "relay", "outer", "<module>"]
    for each in rows:
        assert [f["function"] for f in each["stack"] if f["function"] in wanted] == wanted


def test_deep_stacks_keep_the_users_frames(python, trace):
    traced = trace(python, script("deep.py"), RELAY, env=ENVIRONMENT)
    assert own_places(stack_of(traced, 100)) == [place("deep.py", "# above native recursion")]
    assert [frame["function"] for frame in stack_of(traced, 200)] == ["allocate_alone"]

    recursion = stack_of(traced, 300)
    assert own_places(recursion) == [place("deep.py", "# own recursion")] * 94
    assert python_frames(recursion)[-1]["function"] == "..."

    outer = python_frames(stack_of(traced, 400))[-4:]
    assert [frame["function"] for frame in outer] == ["...", "between_libraries", "...", "<module>"]
    assert own_places(outer) == [place("deep.py", f"# {m}") for m in ("between lib", "outermost")]


def test_a_destructor_at_shutdown_has_its_line(python, trace):
    traced = trace(python, script("shutdown.py"), env=ENVIRONMENT)
    assert own_places(stack_of(traced, 500)) == [place("shutdown.py", "# in a destructor")]
    assert "python_shutting_down" not in traced.gaps


def test_a_thread_that_outlives_python_gets_native_stacks_and_a_gap(python, trace):
    traced = trace(python, script("shutdown.py"), RELAY, env=ENVIRONMENT)
    stacks = [each["stack"] for each in traced.report["allocations"] if not each["live_count"]]
    assert {stack[0]["function"] for stack in stacks} == {"allocate_until_exit"}
    assert {len(python_frames(stack)) for stack in stacks} == {0, 96}
    assert "python_shutting_down" in traced.gaps
