import copy
import json
import shutil

import pytest

from harness import built, gputrace, line_of, report_of, row

MIB = 1 << 20


def changes(old, new, *flags):
    """Those of counts and sizes, which repeat exactly."""
    result = gputrace("diff", old, new, "--format", "json", *flags)
    assert result.returncode == 0, result.stderr
    whole = json.loads(result.stdout)
    assert whole["schema"] == 1
    of_time = ("_ms", "gpu_utilization")
    return [each for each in whole["changes"] if not each["field"].endswith(of_time)]


def change_in(found, name, **wanted):
    return row([each for each in found if each["table"] == name], **wanted)


def sides(change):
    return change["old"], change["new"]


def test_a_run_does_not_differ_from_itself_or_its_saved_report(workload, saved):
    for old in (workload(), saved, *workload().iterdir()):
        assert gputrace("diff", old, workload()).stdout.startswith("No changes")


def test_a_rebuild_that_moved_every_line_changes_nothing(workload):
    old, new = workload(ending="leak"), workload(ending="leak", program="edited")
    lines = [{r["stack"][0]["line"] for r in report_of(each)["allocations"]} for each in (old, new)]
    assert lines[1] == {line - 1 for line in lines[0]}
    assert changes(old, new) == []


def test_a_change_is_found_on_its_row_across_a_rebuild(workload):
    found = changes(workload(program="edited"), workload(190, 3))
    assert sides(change_in(found, "kernels")) == (90, 190)
    assert change_in(found, "kernels")["key"] == "varied"
    assert sides(change_in(found, "total", field="kernel_submissions")) == (100, 200)
    allocation = change_in(found, "allocations", field="bytes")
    assert sides(allocation) == (2 * MIB, 3 * MIB)
    assert f"workload.c:{line_of('command/gate/workload.c', 'sized by')})" in allocation["key"]


def test_a_profile_whose_binary_was_replaced_is_matched_by_sizes(trace, tmp_path):
    runs = []
    for program in ("workload", "edited"):
        shutil.copy(built(f"command/gate/{program}"), tmp_path / "app")
        runs.append(trace(tmp_path / "app", 90, 2, "leak").directory)
    assert changes(*runs) == []
    assert "has changed since the run" in gputrace("diff", *runs).stderr


@pytest.mark.parametrize(("new", "first"), [((91, 200), "allocations"), ((9000, 3), "kernels")])
def test_the_largest_change_comes_first(workload, new, first):
    tables = [each["table"] for each in changes(workload(), workload(*new))]
    assert next(table for table in tables if table in ("allocations", "kernels")) == first


def test_findings_come_and_go(workload):
    clean, leaky = workload(), workload(ending="leak")
    assert sides(change_in(changes(clean, leaky), "findings")) == (0, 1)
    assert sides(change_in(changes(leaky, clean), "findings")) == (1, 0)
    assert "gone  leak at main (workload.c:" in gputrace("diff", leaky, clean).stdout


def test_groups_are_compared(workload):
    found = changes(workload(), workload(190, 3), "--group", "mine=^var")
    assert sides(change_in(found, "groups", key="mine")) == (90, 190)


@pytest.fixture
def edited(saved, tmp_path):
    """edited(change) is a copy of the saved report, after change(report)."""
    report = json.loads(saved.read_text())

    def write(change, name="edited.json"):
        altered = copy.deepcopy(report)
        change(altered)
        (tmp_path / name).write_text(json.dumps(altered))
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [(100, 109, False), (100, 120, True), (0.1, 0.9, False), (None, 5, True), (None, None, False)],
)
def test_times_are_shown_only_beyond_the_noise(edited, old, new, shown):
    paths = [
        edited(lambda report, ms=ms: report["kernels"][0].update(time_ms=ms), name)
        for ms, name in ((old, "old.json"), (new, "new.json"))
    ]
    found = json.loads(gputrace("diff", *paths, "--format", "json").stdout)["changes"]
    assert [sides(each) for each in found] == [(old, new)] * shown


def test_a_new_line_among_others_of_its_function_is_the_only_change(saved, edited):
    def insert(report):
        added = copy.deepcopy(row(report["allocations"], bytes=2 * MIB)) | {"bytes": 77}
        for each in report["allocations"]:
            each["stack"][0]["line"] += 1
        report["allocations"].append(added)

    assert sides(row(changes(saved, edited(insert)), field="bytes")) == (0, 77)


def test_close_figures_are_printed_exactly(saved, edited):
    grown = edited(lambda report: report["total"]["memory"].update(peak_memory_usage=2105345))
    text = gputrace("diff", saved, grown).stdout
    assert "2,105,344 B" in text and "2,105,345 B" in text


def test_names_cannot_steer_the_terminal(saved, edited):
    renamed = edited(lambda report: report["kernels"][0].update(name="a\x1b[2Jb"))
    assert r"a\x1b[2Jb" in gputrace("diff", saved, renamed).stdout


def test_it_takes_two_paths_that_exist(workload, tmp_path):
    for paths, cause in (([workload()], "two paths"), ([workload(), tmp_path / "no"], "No such")):
        result = gputrace("diff", *paths)
        assert (result.returncode, result.stdout) == (2, "")
        assert cause in result.stderr
