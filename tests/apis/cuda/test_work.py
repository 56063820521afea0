"""What the random program cannot show: devices, names, traits, gaps and the cost of a launch."""

import re
import subprocess
import time

import pytest

from apis.cuda.rig import (
    OLD_DRIVER,
    ON_TEST_DRIVER,
    assert_matches_tally,
    cuda_gaps,
    device_bytes,
    findings,
    launches,
)
from apis.cupti.rig import script, variables
from harness import PRELOAD, built, environment, gputrace, line_of, row

PROGRAM = built("apis/cuda/work")


def test_listing_leaves_nothing(on_driver):
    traced = on_driver(PROGRAM, "listing", env={"GPUTRACE_DEVICE_TIME": None})
    assert (traced.profiles, traced.stderr) == ([], "")


def test_work_belongs_to_the_device_of_its_stream(on_driver):
    report = on_driver(PROGRAM, "two_devices").report
    assert device_bytes(report) == [1010, 2020]
    described = {(each["name"], each["type"], each["peak_bytes"]) for each in report["devices"]}
    assert described == {("Test GPU 0", "gpu", 1010), ("Test GPU 1", "gpu", 2020)}
    ((name, count),) = launches(report).items()
    assert ("scale<float>(float*, int)" in name, count) == (True, 2)


@pytest.mark.parametrize(
    ("scenario", "devices", "queries"),
    [("own_stream", 2, 0), ("default_stream", 1, 0), ("default_stream", 2, 1)],
)
def test_driver_calls_that_a_launch_adds(on_driver, scenario, devices, queries):
    traced = on_driver(PROGRAM, scenario, env={"TEST_CUDA_DEVICES": devices}, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
    assert 0 <= traced.tally["queries"] - 1000 * queries < 10


@pytest.mark.parametrize("driver", [{}, OLD_DRIVER], ids=["new", "old"])
def test_names_of_handles_that_are_used_again(on_driver, driver):
    assert launches(on_driver(PROGRAM, "names", env=driver).report) == {"first": 1, "later": 2}


@pytest.mark.parametrize(
    ("driver", "more"), [({}, {"enumerated": 1}), (OLD_DRIVER, {})], ids=["new", "old"]
)
def test_names_of_a_librarys_kernels(on_driver, driver, more):
    traced = on_driver(PROGRAM, "library_kernels", env=driver, tallied=True)
    assert launches(traced.report) == {"named": 2} | more
    assert traced.tally["wrong_handles"] == 0


def test_pitched_memory_counts_as_asked_and_is_found_to_its_end(on_driver):
    traced = on_driver(PROGRAM, "pitched", tallied=True)
    assert device_bytes(traced.report) == [100 * 8, 100]
    assert row(traced.report["transfers"], direction="peer")["count"] == 100
    assert traced.tally["queries"] < 150  # the context of each copy, but never its pointers


@pytest.mark.timed
def test_a_kernel_is_not_given_the_line_of_another(trace):
    report = trace(PROGRAM, "two_lines", env=variables()).report
    second = line_of("apis/cuda/work.c", "// second line")
    (line,) = [each for each in report["lines"] if second in [f["line"] for f in each["stack"]]]
    assert (line["count"], line["device_ms"]) == (2, pytest.approx(0.002))
    assert line["idle_before_ms"] > 250


def test_array_sizes(on_driver):
    report = on_driver(PROGRAM, "array_sizes").report
    sizes = sorted(each["bytes"] for each in report["allocations"])
    assert sizes == sorted([10 * 8, 3 * 3 * 8, 64 * 32 * 3 // 2, 6 * 4 * (64 + 16 + 4 + 1)])


def test_captured_memory_is_no_allocation_until_its_graph_runs(on_driver):
    report = on_driver(PROGRAM, "graph_memory").report
    assert not cuda_gaps(report)
    assert report["total"]["memory"]["total_allocations"] == 0


def test_unknown_version_is_passed_on_with_a_gap(on_driver):
    traced = on_driver(PROGRAM, "private_version", env={"TEST_CUDA_PRIVATE": "cuMemAlloc"})
    assert "cuMemAlloc" in row(traced.report["gaps"], code="cuda_unknown_function")["why"]


@pytest.mark.parametrize("route", ["cuGetProcAddress", "dlsym"])
@pytest.mark.parametrize(
    ("name", "is_gap"), [("cuMemcpyFromTheFuture", True), ("cuDeviceGetFuture", False)]
)
def test_a_newer_function_is_a_gap_if_it_would_count(on_driver, route, name, is_gap):
    if route == "dlsym":
        program = f"driver.{name}; hasattr(driver, 'cuMemcpyAbsent'); use_device(); launch()"
        traced = on_driver(*script(program))
    else:
        traced = on_driver(PROGRAM, "newer_functions", env={"TEST_CUDA_PRIVATE": name})
    gaps = [gap["why"] for gap in traced.report["gaps"] if gap["code"] == "cuda_unknown_function"]
    assert [name in why for why in gaps] == [True] * is_gap


@pytest.mark.parametrize(("rule", "count"), [("pageable_copy", 40), ("repeated_upload", 39)])
def test_pageable_and_repeated_uploads(on_driver, rule, count):
    hashed = {"GPUTRACE_HASH_COPIES": int(rule == "repeated_upload")}
    report = on_driver(PROGRAM, "copies", env=hashed).report
    finding = row(report["findings"], rule=rule)
    assert finding["count"] == count
    assert line_of("apis/cuda/work.c", "// staged") in [each["line"] for each in finding["stack"]]
    blocking = report["total"]["sync"]["blocking_copy_time_ms"]
    at_once, queued = (
        row(report["calls"], name=name)["time_ms"] for name in ("cuMemcpy", "cuMemcpyHtoDAsync")
    )
    staged = line_of("apis/cuda/work.c", "// staged")
    staged_ms = sum(
        each["host_ms"] for each in report["lines"] if each["stack"][0]["line"] == staged
    )
    assert blocking == pytest.approx(at_once + staged_ms, rel=0.01)
    assert staged_ms < queued


def repeats(report):
    found = findings(report, "recompilation")
    return {each["count"] for each in found if "the same source" in each["message"]}


@pytest.mark.parametrize(
    "what", ["ptx", "option", "context", "cubin", "fat_binary", "link", "file"]
)
def test_only_the_same_load_is_a_recompilation(on_driver, what):
    slow = {"TEST_CUDA_COMPILE_US": 10000}
    same = on_driver(built("apis/cuda/loads"), what, "same", env=slow).report
    assert repeats(same) == {11}
    assert same["total"]["execution"]["compilation_time_ms"] >= 100
    different = on_driver(built("apis/cuda/loads"), what, "different", env=slow).report
    assert not repeats(different)


def test_clock_and_throttle_reasons(tmp_path):
    variables = ON_TEST_DRIVER | {
        "LD_PRELOAD": PRELOAD,
        "GPUTRACE_DIR": tmp_path,
        "LD_LIBRARY_PATH": built("command/devices/nvml"),
        "STAND_IN_NVML": "GPU-10111213-1415-1617-1819-1a1b1c1d1e1f:999:0 "
        "GPU-20212223-2425-2627-2829-2a2b2c2d2e2f:1234:0x4",
    }
    with subprocess.Popen([PROGRAM, "lingers"], env=environment(variables), stdin=subprocess.PIPE):
        deadline = time.monotonic() + 30
        while not re.search(r"1,?234", text := gputrace("report", tmp_path).stdout):
            assert time.monotonic() < deadline, text
            time.sleep(0.1)
    assert "power" in text


@pytest.mark.parametrize(("architecture", "compiled"), [(80, False), (75, True), (89, True)])
def test_a_fat_binary_with_no_code_for_this_gpu(on_driver, architecture, compiled):
    slow = {"TEST_CUDA_COMPILE_US": 600000}
    report = on_driver(built("apis/cuda/loads"), "built_for", architecture, env=slow).report
    assert ["sm_86" in str(each) for each in findings(report, "recompilation")] == [True] * compiled


def test_kernels_of_one_name_from_different_code_are_told_apart(on_driver):
    program = """
    use_device()
    for text in b".version 7.0 // a", b".version 7.0 // b", b".version 7.0 // a":
        module = made_by("cuModuleLoadData", text)
        kernel = made_by("cuModuleGetFunction", module, b"same")
        call("cuLaunchKernel", kernel, 2, 3, 4, 5, 6, 7, 0, None, None, None)
        call("cuModuleUnload", module)
    """
    variants = row(on_driver(*script(program)).report["kernels"], name="same")["variants"]
    assert sorted(each["count"] for each in variants) == [1, 2]
    assert [(each["grid"], each["block"]) for each in variants] == [([2, 3, 4], [5, 6, 7])] * 2


def test_a_refused_kind_of_handle_is_no_finding(on_driver):
    program = """
    import struct
    use_device()
    fabric = struct.pack("<iiii32x", 1, 8, 1, 0)
    assert driver.cuMemCreate(byref(c_void_p()), c_size_t(1 << 21), fabric, c_size_t(0)) == 800
    """
    report = on_driver(*script(program)).report
    assert row(report["calls"], name="cuMemCreate", errors=1)
    assert not findings(report, "failed_call")
