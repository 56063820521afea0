"""Runs programs on the real Level Zero loaders, over the test driver."""

import json

import pytest

from harness import CACHE, built, row

NS_PER_TICK = 80
DRIVER = {"ZE_ENABLE_ALT_DRIVERS": built("drivers/level_zero/libze_test_driver.so")}
INTEL = DRIVER | {"ZE_TEST_FAULT": "intel"}
NEW_LOADER = {"LD_LIBRARY_PATH": CACHE / "level-zero/lib"}
BOTH_LOADERS = pytest.mark.parametrize(
    "loader",
    [pytest.param({}, id="system"), pytest.param(NEW_LOADER, id="new", marks=pytest.mark.vendor)],
)


def ms(ticks, ns_per_tick=NS_PER_TICK):
    return pytest.approx(ticks * ns_per_tick / 1e6, abs=1e-7, rel=1e-12)


def unrefused(result):
    assert "test driver refuses" not in result.stderr
    return result


def tally_rows(tally, prefix):
    return {
        name.removeprefix(prefix): each
        for name, each in tally.items()
        if name.startswith(prefix) and each["count"]
    }


def assert_agrees_with_tally(report, path, kernel_name=str):
    """Every count, byte and tick that the driver knows of."""
    tally = json.loads(path.read_text())
    kernels, transfers = tally_rows(tally, "kernel "), tally_rows(tally, "transfer ")
    assert kernels
    assert transfers
    assert {
        each["name"]: (each["count"], each["timed"], each["time_ms"]) for each in report["kernels"]
    } == {
        kernel_name(name): (each["count"], each["count"], ms(each["ticks"]))
        for name, each in kernels.items()
    }
    assert {each["direction"] for each in report["transfers"]} == transfers.keys()
    for direction, expected in transfers.items():
        found = row(report["transfers"], direction=direction)
        assert (found["count"], found["bytes"]) == (expected["count"], expected["bytes"])
        timing = (0, None) if direction == "migrate" else (expected["count"], ms(expected["ticks"]))
        assert (found["timed"], found["time_ms"]) == timing

    memory = report["total"]["memory"]
    allocated, freed = tally_rows(tally, "allocated "), tally_rows(tally, "freed ")
    for kind, expected in allocated.items():
        rows = [each for each in report["allocations"] if each["kind"] == kind]
        assert sum(each["count"] for each in rows) == expected["count"]
        assert sum(each["bytes"] for each in rows) == expected["bytes"]
    assert memory["total_allocations"] == sum(each["count"] for each in allocated.values())
    assert memory["total_deallocations"] == sum(each["count"] for each in freed.values())
    assert memory["bytes_deallocated"] == sum(each["bytes"] for each in freed.values())
    assert memory["peak_memory_usage"] == tally["peak"]["bytes"]
    executions = sum(each["count"] for each in kernels.values())
    assert report["total"]["execution"]["total_kernel_executions"] == executions
    assert report["total"]["sync"]["cross_gpu_transfers"] == transfers.get("peer", {}).get(
        "count", 0
    )
    return tally
