"""The rules of docs/architecture.md."""

import re

import pytest

from harness import ROOT

MAY_INCLUDE = {
    "hooks": ("hooks/", "preload/", "devices/", "report/format/", "report/support/"),
    "devices": ("devices/", "report/format/"),
    "preload": ("preload/", "report/"),
    "report": ("report/",),
    "tools": ("tools/", "report/", "devices/", "preload/options.h"),
}


def sources(folder):
    found = sorted((ROOT / folder).rglob("*.[chS]"))
    assert found
    return found


def includes(path):
    """Generated headers have no folder, and are left out."""
    return re.findall(r'^#include "(\w+/.+)"', path.read_text(), re.MULTILINE)


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_includes_point_one_way(folder):
    wrong = [
        f"{path.relative_to(ROOT)} includes {name}"
        for path in sources(folder)
        for name in includes(path)
        if not name.startswith(MAY_INCLUDE[folder])
    ]
    assert wrong == []


@pytest.mark.parametrize("api", ["opencl", "cuda", "level_zero", "hip"])
def test_an_apis_hooks_include_no_others(api):
    named = {name for path in sources(f"hooks/{api}") for name in includes(path)}
    folders = {name.split("/")[1] for name in named if re.match(r"hooks/\w+/", name)}
    assert folders - {"common"} == {api}


@pytest.mark.parametrize("folder", ["preload", "report", "tools"])
def test_nothing_past_the_hooks_knows_an_api(folder):
    pattern = r'"(cuda|opencl|level_zero)"|#include <(CL/|cuda|cupti|level_zero/|nvml)'
    assert [path.name for path in sources(folder) if re.search(pattern, path.read_text())] == []
