"""A runtime call gives its name, time and caller to the driver calls beneath it."""

import pytest

from apis.cuda.rig import assert_matches_tally, calls, launches
from harness import built, line_of, row

CALLS = {
    "cudaMalloc": 2,
    "cudaMemcpy": 1,
    "cudaLaunchKernel": 3,
    "cudaDeviceSynchronize": 1,
    "cudaFree": 1,
}


@pytest.mark.parametrize("major", [11, 12, 13])
def test_linked_runtime(on_driver, major):
    traced = on_driver(built(f"apis/cuda/runtime/client_{major}"), tallied=True)
    report = traced.report
    assert_matches_tally(report, traced.tally)
    assert calls(report) == CALLS
    assert calls(report, "errors") == {"cudaMalloc": 1}

    (allocation,) = report["allocations"]
    assert allocation["stack"][0]["line"] == line_of("apis/cuda/runtime/client.c", "// allocates")
    finding = row(report["findings"], rule="out_of_memory")
    assert (finding["count"], finding["bytes"]) == (1, 1 << 40)
    assert "cudaMalloc" in finding["message"]
    assert finding["stack"][0]["line"] == line_of("apis/cuda/runtime/client.c", "// is refused")


def test_each_plugin_keeps_its_own_runtime(on_driver):
    plugins = [built(f"apis/cuda/runtime/libplugin_{tag}.so") for tag in (11, 12, "bundled12", 13)]
    report = on_driver(built("apis/cuda/runtime/host"), *plugins, compared=True).report
    assert launches(report) == {str(plugin): 6 for plugin in plugins}
    assert calls(report) == {name: 8 * count for name, count in CALLS.items()}


def test_entry_points_from_the_runtime(on_driver):
    traced = on_driver(built("apis/cuda/runtime/entry_points"), tallied=True, compared=True)
    assert_matches_tally(traced.report, traced.tally)
    wanted = dict.fromkeys(["cuMemCreate", "cuMemAlloc", "cuMemsetD8", "cuMemFree"], 1)
    assert wanted.items() <= calls(traced.report).items()
    created = row(traced.report["allocations"], bytes=4096)
    assert created["stack"][0]["line"] == line_of("apis/cuda/runtime/entry_points.c", "// creates")
