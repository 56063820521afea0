"""`gputrace devices`, on PoCL and the two test drivers."""

import csv
import json
import os
import struct

import pytest

from apis.cupti.rig import script, variables
from harness import built, gputrace, row

ALL_APIS = {
    "LD_LIBRARY_PATH": built("drivers/cuda"),
    "ZE_ENABLE_ALT_DRIVERS": built("drivers/level_zero/libze_test_driver.so"),
    "OCL_ICD_VENDORS": "pocl.icd",
    "POCL_DEVICES": "pthread pthread",
}
FAILING_APIS = ALL_APIS | {
    "TEST_CUDA_INIT_ERROR": 100,
    "ZE_TEST_FAULT": "init",
    "OCL_ICD_VENDORS": os.devnull,
}


def devices(*flags, env=ALL_APIS):
    result = gputrace("devices", *flags, env=env)
    assert result.returncode == 0, result.stderr
    return result


@pytest.fixture(scope="module")
def listing():
    return json.loads(devices("--format", "json").stdout)


def test_every_api_is_listed_and_numbered(listing):
    assert list(listing) == ["schema", "devices", "gaps"]
    assert [gap["code"] for gap in listing["gaps"]] == ["hip_unavailable"]
    assert [(each["api"], each["device_id"]) for each in listing["devices"]] == [
        (api, number) for api in ("cuda", "opencl", "level_zero") for number in (0, 1)
    ]


def test_cuda_properties(listing):
    # The driver answers 2000 plus the attribute's number for what programs do not act on.
    device = dict(row(listing["devices"], api="cuda", device_id=1))
    assert device.pop("uuid").replace("-", "") == bytes(range(32, 48)).hex()
    assert device == {
        "api": "cuda",
        "type": "gpu",
        "device_id": 1,
        "name": "Test GPU 1",
        "compute_capability": [7, 5],
        "total_global_memory": 8 << 30,
        "shared_memory_per_block": 49152,
        "warp_size": 32,
        "max_threads_per_block": 1024,
        "max_blocks_per_multiprocessor": 2106,
        "multiprocessor_count": 10,
        "memory_clock_rate": 2036,
        "memory_bus_width": 2037,
        "l2_cache_size": 2038,
        "unified_addressing": True,
        "managed_memory": False,
        "concurrent_kernels": True,
        "async_engine_count": 2040,
        "peak_bandwidth_gb_s": pytest.approx(2 * 2036e3 * 2037 / 8 / 1e9, rel=1e-3),
    }


def test_level_zero_properties_through_the_real_loader(listing):
    device = row(listing["devices"], api="level_zero", device_id=1)
    expected = {
        "name": "Test GPU 1",
        "compute_capability": None,
        "total_global_memory": 8 << 30,
        "multiprocessor_count": 18,
        "memory_clock_rate": 1600000,
        "l2_cache_size": 3932160,
        "async_engine_count": 5,
        "peak_bandwidth_gb_s": None,
    }
    assert {key: device[key] for key in expected} == expected


def test_opencl_properties_of_a_real_device(listing):
    device = row(listing["devices"], api="opencl", device_id=1)
    assert device["type"] == "cpu"
    assert 1 <= device["multiprocessor_count"] <= os.cpu_count()
    assert (
        1 << 27
        < device["total_global_memory"]
        <= os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    )
    assert device["memory_bus_width"] is None


def test_csv_holds_the_same_rows(listing):
    rows = list(csv.DictReader(devices("--format", "csv").stdout.splitlines()))
    assert [list(each) for each in rows] == [list(each) for each in listing["devices"]]
    assert [each["name"] for each in rows] == [each["name"] for each in listing["devices"]]


def test_text_gives_units_and_a_dash_for_the_unknown():
    blocks = [" ".join(block.split()) for block in devices().stdout.split("\n\n")]
    assert blocks[0].startswith("cuda:0 Test GPU 0 (gpu) Compute capability 8.6 Multiprocessors 4 ")
    assert "Managed memory yes Concurrent kernels no" in blocks[0]
    assert blocks[5].startswith("level_zero:1 Test GPU 1 (gpu) Compute capability - ")
    assert "Memory clock 1,600 MHz Memory bus 192 bits Peak bandwidth - " in blocks[5]


def test_an_api_that_fails_is_one_line_with_its_reason():
    lines = devices(env=FAILING_APIS).stdout.splitlines()
    assert lines.pop(1).startswith("hip: ")  # its runtime may be installed or not
    assert lines == [
        "cuda: cuInit failed with CUDA_ERROR_NO_DEVICE",
        "opencl: no OpenCL platform is installed",
        "level_zero: zeInit found no driver",
    ]
    as_csv = devices("--format", "csv", env=FAILING_APIS)
    assert len(as_csv.stdout.splitlines()) == 1
    assert "CUDA_ERROR_NO_DEVICE" in as_csv.stderr


def test_a_library_that_does_not_load_hides_no_other_api(tmp_path):
    (tmp_path / "libcuda.so.1").write_text("not a library")
    found = json.loads(
        devices("--format=json", env=ALL_APIS | {"LD_LIBRARY_PATH": tmp_path}).stdout
    )
    assert {each["api"] for each in found["devices"]} == {"opencl", "level_zero"}
    assert "libcuda.so.1" in row(found["gaps"], code="cuda_unavailable")["why"]


@pytest.mark.parametrize("words", [["--format", "html"], ["cuda"]])
def test_wrong_usage(words):
    result = gputrace("devices", *words)
    assert (result.returncode, result.stdout) == (2, "")
    assert words[-1] in result.stderr


@pytest.mark.parametrize(
    "program",
    [
        ("cuda", built("apis/cuda/call_cost"), "launch", 3),
        ("level_zero", built("apis/level_zero/call_cost"), "launch", 3),
        ("opencl", "clpeak", "--kernel-latency", "-p", 0, "-d", 1),
    ],
    ids=lambda program: program[0],
)
def test_a_profile_records_the_same(trace, listing, program):
    recorded = trace(*program[1:], env=ALL_APIS).report["devices"]
    assert recorded
    for used in recorded:
        listed = dict(row(listing["devices"], api=program[0], device_id=used["device_id"]))
        if listed["type"] == "cpu":
            del listed["total_global_memory"]  # PoCL takes a share of what the host has just then
        assert {key: used[key] for key in listed} == listed


def test_the_report_sets_a_run_beside_what_its_device_can_do(trace):
    # Device 0 has 4 GiB and a peak of 0.2686 GB/s. The record is a copy within it, of 6,000 ns.
    copy = struct.pack("<IB3xQQQ56xQ", 1, 8, 403, 10**18, 10**18 + 6000, 1)
    program = script(f"use_device(); allocate(1 << 30); add_records([({copy!r}, None)])")
    text = " ".join(gputrace("report", trace(*program, env=variables()).directory).stdout.split())
    assert "0 1.00 GiB 25.0%" in text
    assert "reached 50.0% of the memory's" in text
