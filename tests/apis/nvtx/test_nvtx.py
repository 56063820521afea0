import pytest

from harness import LIBRARY, built, row, run

RANGES = built("apis/nvtx/ranges")


def launches_by_range(result):
    return {r["name"]: (r["count"], r["kernel_submissions"]) for r in result.report["ranges"]}


def test_a_range_includes_those_inside_it(trace_unharmed):
    result = trace_unharmed(RANGES, "nesting")
    assert result.stdout == "-2 1 -2 -2\n"
    assert launches_by_range(result) == {"outer": (1, 7), "inner": (3, 6)}
    ranges = result.report["ranges"]
    assert row(ranges, name="inner", bytes_transferred=12, bytes_allocated=0)
    assert row(ranges, name="outer", bytes_transferred=12, bytes_allocated=100)["time_ms"] >= 19
    assert list(result.report["apis"]) == ["cuda"]


def test_every_way_to_name_a_range(trace):
    result = trace(RANGES, "names", env={"LC_ALL": "C"})
    assert {each["name"]: each["count"] for each in result.report["ranges"]} == {
        "wide é€😀": 1,
        "b\ufffd\ufffd": 1,
        "attributes": 1,
        "wide attributes": 1,
        "registered": 1,
        "régistered": 1,
        "(unnamed)": 2,
        "plugin": 1,
        "started wide": 1,
        "started": 1,
    }


def test_each_domain_nests_by_itself(trace):
    assert launches_by_range(trace(RANGES, "domains")) == {
        "first:work": (1, 3),
        "second:work": (1, 6),
        "work": (1, 14),
        "first:started": (1, 0),
    }


def test_a_pushed_range_is_its_threads_and_a_started_one_the_processs(trace):
    assert launches_by_range(trace(RANGES, "threads")) == {"pushed": (1, 1), "started": (1, 3)}


def test_a_range_that_is_open_at_a_fork_counts_once(trace):
    ranges = launches_by_range(trace(RANGES, "forking"))
    assert ranges == {"started": (1, 1), "pushed": (1, 2), "each": (2, 2)}


def test_too_many_open_ranges_are_a_gap_and_spoil_no_other(trace):
    result = trace(RANGES, "runaway")
    assert launches_by_range(result) == {"outer": (1, 1), "deep": (4095, 0)}
    assert "nvtx_ranges_dropped" in result.gaps


def test_ranges_alone_make_no_profile(trace):
    result = trace(RANGES, "no_gpu")
    assert (result.stdout, result.stderr, result.profiles) == ("attached\n", "", [])


def test_the_users_own_tool_is_kept(trace):
    env = {"NVTX_INJECTION64_PATH": "/opt/tool.so"}
    assert trace("printenv", "NVTX_INJECTION64_PATH", env=env).stdout == "/opt/tool.so\n"
    result = trace(RANGES, "nesting", env=env)
    assert result.report["ranges"] == []
    assert "/opt/tool.so" in row(result.report["gaps"], code="nvtx_taken")["why"]


def test_a_child_inherits_the_variable_without_a_gap(trace):
    result = trace("sh", "-c", f"{RANGES} nesting; true")
    assert launches_by_range(result) == {"outer": (1, 7), "inner": (3, 6)}
    assert "nvtx_taken" not in result.gaps


@pytest.mark.unsanitized
def test_the_variable_without_the_preload_does_nothing(tmp_path):
    env = {"NVTX_INJECTION64_PATH": LIBRARY}
    assert run(RANGES, "no_gpu", env=env).stdout == "not attached\n"
    result = run(RANGES, "nesting", env=env, cwd=tmp_path)
    assert (result.returncode, result.stderr, list(tmp_path.iterdir())) == (0, "", [])
