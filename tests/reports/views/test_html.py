"""The page as a file. test_in_chromium.py runs it."""

import json
from html.parser import HTMLParser

import pytest

from harness import line_of, row
from reports.views.pages import HOSTILE_NAMES, NAMES, SOLVER, page_of

MIB = 1 << 20


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.data = [], None
        self.feed(path.read_text())

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data):
        if self.data is None and self.tags and self.tags[-1][1].get("id") == "data":
            self.data = json.loads(data)


def test_the_page_holds_the_run_and_refers_to_nothing(trace):
    run = trace(SOLVER, 20)
    page = Page(page_of(run.directory))
    assert not [tag for tag, attributes in page.tags if {"src", "href"} & attributes.keys()]
    assert any("default-src 'none'" in attributes.get("content", "") for _, attributes in page.tags)
    assert row(page.data["kernels"], name="diffuse")["count"] == 20

    leak = row(page.data["allocations"], leaked_bytes=MIB)
    frames = [page.data["frames"][i] for i in page.data["stacks"][leak["stack"]]["frames"]]
    assert (frames[1]["function"], frames[1]["line"]) == (
        "main",
        line_of("reports/views/solver.c", "leaks"),
    )

    (series,) = page.data["series"]
    assert (max(series["most"]), series["final_bytes"]) == (24 * MIB, MIB)
    assert 128 <= len(series["most"]) <= 256
    assert (
        series["step_ms"] * (len(series["most"]) - 1) <= run.report["processes"][0]["wall_time_ms"]
    )


def test_activity_adds_up_to_the_totals_of_all_processes(trace):
    run = trace("sh", "-c", f"{SOLVER} 30 && {SOLVER} 50")
    bins = Page(page_of(run.directory)).data["activity"]
    assert sum(each["launches"] for each in bins) == pytest.approx(2 * (30 + 50), abs=0.01)
    wall_ms = sum(each["wall_time_ms"] for each in run.report["processes"])
    assert sum(each["host_ms"] for each in bins) == pytest.approx(wall_ms, rel=1e-4)
    busy_ms = sum(each["busy_ms"] for each in run.report["devices"])
    assert sum(each["busy_ms"] for each in bins) == pytest.approx(busy_ms, rel=0.01)


def test_names_cannot_leave_the_data(trace):
    plain = Page(page_of(trace(NAMES, 1).directory))
    hostile = Page(page_of(trace(NAMES, 0, *HOSTILE_NAMES).directory))
    assert hostile.tags == plain.tags
    assert {kernel["name"] for kernel in hostile.data["kernels"]} == set(HOSTILE_NAMES.values())
