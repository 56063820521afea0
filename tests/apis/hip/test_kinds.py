"""Every kind of memory, copy and launch. What the real runtimes lack runs on a stand-in."""

import json
import re

import pytest

from apis.hip.rig import EXACT, NEWEST_HEADERS, books_of, host_flags, must
from harness import LIBRARY, ROOT, built, row, run

pytestmark = [pytest.mark.vendor, pytest.mark.unsanitized]


def assert_agrees(traced):
    assert books_of(traced.report) == json.loads(traced.stdout)
    assert not {gap for gap in traced.gaps if re.match("hip|timing|graph_contents", gap)}


@pytest.fixture
def kinds(trace, runtime, code_object):
    def traced(scenario):
        env = {"TEST_HSA_IMAGES": 1}
        result = trace(runtime.host_program("apis/hip/kinds.cpp"), scenario, code_object, env=env)
        assert_agrees(result)
        return result.report

    return traced


@pytest.mark.parametrize("scenario", ["shapes", "graph_nodes"])
def test_copies_agree_with_the_books(kinds, scenario):
    kinds(scenario)


def test_arrays_and_textures(kinds):
    report = kinds("arrays")
    assert row(report["objects"], kind="sampler", count=2)["live_count"] == 1


def test_virtual_memory_lives_until_it_is_released_and_unmapped(kinds, runtime):
    pieces = row(kinds("virtual_memory")["allocations"], count=3)
    assert (pieces["device"], pieces["live_count"]) == (1, 2 if runtime.version == "5.2" else 1)


@pytest.fixture(scope="module")
def newest(folder):
    library, program = built("apis/hip/libamdhip64_instant.so"), folder / "newest"
    linking = library, f"-Wl,-rpath,{library.parent}"
    must(
        "c++",
        *host_flags(NEWEST_HEADERS),
        ROOT / "tests/apis/hip/newest.cpp",
        *linking,
        "-o",
        program,
    )
    return program


def test_calls_of_rocm_7_and_its_lasting_last_error(trace, newest):
    traced = trace(newest, env=EXACT)
    assert_agrees(traced)
    for kernel in traced.report["kernels"]:
        assert {(*each["grid"], *each["block"]) for each in kernel["variants"]} == {
            (2, 3, 4, 64, 1, 1)
        }


def test_a_newer_function_that_is_looked_up_leaves_a_gap(trace, newest):
    assert "hip_not_counted" in trace(newest, "hipMemPrefetchBatchAsync").gaps


def test_each_function_of_the_newest_header_is_wrapped_with_its_parameters():
    header = NEWEST_HEADERS / "hip/hip_runtime_api.h"
    text = must("cc", "-E", "-P", "-xc", *host_flags(NEWEST_HEADERS), header)
    declared = {
        name: 0 if parameters.strip() in ("", "void") else parameters.count(",") + 1
        for name, parameters in re.findall(r"hipError_t\s+(hip\w+)\s*\(([^()]*)\)\s*;", text)
    }
    listing = (ROOT / "hooks/hip/functions.txt").read_text()
    listed = {name: len(letters) for name, letters in re.findall(r"(?m)^(hip\w+) ?(\w*)$", listing)}
    exported = set(re.findall(r" T (hip\w+)@", run("nm", "-D", LIBRARY).stdout))
    assert len(declared) > 400
    assert {name: listed.get(name) for name in declared} == declared
    assert set(listed) <= exported
