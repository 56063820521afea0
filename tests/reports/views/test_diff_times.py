"""What `diff` makes of lines and of the time of one launch."""

import json

import pytest

from harness import ROOT, gputrace, line_of, row, trace_into
from reports.views.puppets import PUPPET

pytestmark = pytest.mark.timed


def changes(old, new, table):
    result = gputrace("diff", old, new, "--format", "json")
    assert result.returncode == 0, result.stderr
    return [each for each in json.loads(result.stdout)["changes"] if each["table"] == table]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The same launches in all, from different lines."""
    return [
        trace_into(tmp_path_factory.mktemp("run"), PUPPET, input=lines)
        for lines in ("early 30\nlate 10\n", "early 10\nlate 30\n")
    ]


def test_calls_that_moved_to_another_line_are_shown(runs):
    old, new = (run.directory for run in runs)
    assert [each for each in changes(old, new, "calls") if each["field"] == "count"] == []
    place = f"main (puppet.c:{line_of('reports/views/puppet.c', 'late steps')})"
    counts = [each for each in changes(old, new, "lines") if each["field"] == "count"]
    assert len(counts) == 4  # a launch and a wait, on each of two lines
    assert {(each["old"], each["new"]) for each in counts if place in each["key"]} == {(10, 30)}


def saved(run, path, without=(), **figures):
    report = json.loads(json.dumps(run.report))
    kernel = row(report["kernels"], name="late")
    kernel.update(figures)
    for key in without:
        del kernel[key]
    report["kernels"] = [kernel]
    path.write_text(json.dumps(report))
    return path


@pytest.mark.parametrize(("without", "field"), [((), "median_ms"), (["median_ms"], "mean_ms")])
def test_slower_launches_show_though_their_total_is_the_same(runs, tmp_path, without, field):
    figures = {"time_ms": 100, "count": 10_000, "timed": 10_000, "median_ms": 0.01}
    old = saved(runs[0], tmp_path / "old.json", without, **figures)
    figures |= {"count": 5000, "timed": 5000, "median_ms": 0.02}
    found = changes(old, saved(runs[0], tmp_path / "new.json", **figures), "kernels")
    assert {each["field"]: (each["old"], each["new"]) for each in found} == {
        "count": (10_000, 5000),
        field: (0.01, 0.02),
    }


def test_a_released_baseline_is_compared_on_what_it_has(runs):
    baseline = ROOT / "tests/reports/fixtures/version-1/baseline.json"
    assert changes(baseline, runs[0].directory, "lines") == []
    fields = {each["field"] for each in changes(baseline, runs[0].directory, "kernels")}
    assert "count" in fields and "median_ms" not in fields
