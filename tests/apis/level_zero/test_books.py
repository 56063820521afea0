"""Memory, copies and builds."""

import pytest

from apis.level_zero.ze_rig import DRIVER, unrefused
from harness import built, line_of, row

PAGE = 2**16


@pytest.fixture
def case(trace_unharmed):
    def report_of_case(name, env=None):
        result = trace_unharmed(built("apis/level_zero/books"), name, env=DRIVER | (env or {}))
        assert unrefused(result).returncode == 0, result.stdout
        return result.report

    return report_of_case


def rules(report):
    return {finding["rule"] for finding in report["findings"]}


def books(report):
    memory = report["total"]["memory"]
    names = ("total_allocations", "bytes_allocated", "total_deallocations", "bytes_deallocated")
    return tuple(memory[name] for name in names)


def copied(report):
    return {each["direction"]: each["bytes"] for each in report["transfers"]}


def test_a_leak_has_its_line_and_device(case):
    report = case("leak")
    leak = row(report["findings"], rule="leak")
    assert (leak["bytes"], leak["stack"][0]["line"]) == (
        5000,
        line_of("apis/level_zero/books.c", "// leaks"),
    )
    device = report["devices"][row(report["allocations"], live_count=1)["device"]]
    assert (device["name"], device["device_id"], device["peak_bytes"]) == ("Test GPU 1", 1, 5000)
    assert report["total"]["memory"]["usm_allocations"] == 2


def test_memory_freed_during_exit_is_no_leak(case):
    report = case("freed_at_exit")
    assert books(report) == (1, 5000, 1, 5000)
    assert "leak" not in rules(report)


def test_failed_calls_change_no_books(case):
    report = case("failures")
    assert books(report) == (1, 1000, 0, 0)
    assert "zeMemAllocDevice" in row(report["findings"], rule="out_of_memory")["message"]
    failure = row(report["findings"], rule="failed_call")["message"]
    assert "zeMemFree" in failure
    assert "ZE_RESULT_ERROR_INVALID_ARGUMENT" in failure
    assert row(report["calls"], name="zeDriverGetExtensionFunctionAddress")["errors"] == 1


def test_physical_memory_counts_and_its_mappings_give_directions(case):
    report = case("physical")
    assert books(report) == (2, 3 * PAGE, 2, 3 * PAGE)
    assert row(report["allocations"], kind="host")["bytes"] == PAGE
    assert copied(report) == {"device_to_host": 300}
    assert report["total"]["memory"]["usm_allocations"] == 0


def test_views_are_no_allocations_but_give_directions(case):
    report = case("views")
    assert books(report) == (2, 3048, 2, 3048)
    expected = {"peer": 10, "device_to_device": 20, "host_to_device": 30, "device_to_host": 2048}
    assert copied(report) == expected


def test_addresses_reused_between_threads(case):
    report = case(
        "reused_addresses", {"MALLOC_ARENA_MAX": 1, "GLIBC_TUNABLES": "glibc.malloc.tcache_count=0"}
    )
    assert books(report) == (20000, 20000 * 64, 20000, 20000 * 64)


def test_only_a_synchronous_list_blocks(case):
    assert case("blocking_copy")["total"]["sync"]["blocking_copy_time_ms"] > 0
    assert case("views")["total"]["sync"]["blocking_copy_time_ms"] == 0


def test_repeated_uploads(case):
    hashing = {"GPUTRACE_HASH_COPIES": 1}
    assert row(case("same_uploads", hashing)["findings"], rule="repeated_upload")["count"] == 199
    assert "repeated_upload" not in rules(case("changing_uploads", hashing))
    assert "repeated_upload" not in rules(case("same_uploads"))


def test_imported_memory_is_not_pageable(case):
    assert "pageable_copy" in rules(case("changing_uploads"))
    assert "pageable_copy" not in rules(case("imported_uploads"))


def test_repeated_builds(case):
    report = case("same_builds")
    assert row(report["findings"], rule="recompilation")["count"] == 29
    build_ms = row(report["calls"], name="zeModuleCreate")["time_ms"]
    assert report["total"]["execution"]["compilation_time_ms"] == pytest.approx(build_ms, abs=1e-5)
    assert "recompilation" not in rules(case("changing_builds"))


def test_failed_builds_are_no_compilation(case):
    report = case("failed_builds")
    assert "recompilation" not in rules(report)
    build_ms = row(report["calls"], name="zeModuleCreate")["time_ms"]
    assert report["total"]["execution"]["compilation_time_ms"] < build_ms


def test_launch_shapes_and_modules_tell_variants_apart(case):
    variants = row(case("variants")["kernels"], name="work", count=6)["variants"]
    first = row(variants, grid=[25, 1, 1], block=[64, 2, 1], count=3)
    second = row(variants, grid=[25, 1, 1], block=[64, 2, 1], count=2)
    assert first["program"] != second["program"]
    assert row(variants, program=second["program"], block=[1, 1, 1], count=1)


def test_a_launch_on_a_synchronous_list_is_waiting(case):
    line = row(case("synchronous")["lines"], kind="launch", count=100)
    assert line["waiting_ms"] == pytest.approx(line["host_ms"])
    assert line["host_ms"] > 0
