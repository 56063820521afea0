"""Counts and times that are easily lost, or invented."""

import json
import re
import signal
import struct

import pytest

from harness import built, gputrace, row
from library.safety.apis import OPENCL

CUDA_BOOKS = built("library/safety/cuda_books")


@pytest.mark.unsanitized
def test_death_in_the_middle_of_a_record_publishes_none_of_it(trace):
    env = OPENCL.env | {"GPUTRACE_SAMPLING": "off"}
    traced = trace(OPENCL.program, "dies_inside_a_record", env=env, status=-signal.SIGSEGV)
    profile = traced.profiles[0].read_bytes()
    (used,) = struct.unpack_from("Q", profile, 16)
    _, granules = struct.unpack_from("II", profile, used)
    assert used < int(traced.stdout) < used + 64 * granules
    assert traced.report["total"]["memory"]["bytes_allocated"] == 1000


def test_brief_peaks_survive_in_the_series_of_a_longer_run(trace):
    traced = trace(OPENCL.program, "peaks_briefly", env=OPENCL.env)
    page = traced.directory / "page.html"
    assert gputrace("report", traced.directory, "--format", "html", "-o", page).returncode == 0
    data = re.search(r'<script[^>]* id="data"[^>]*>(.*?)</script>', page.read_text(), re.DOTALL)[1]
    (series,) = json.loads(data)["series"]
    assert set(range(1000, 9000, 1000)) <= set(series["most"])


@pytest.mark.parametrize(("memory", "blocks"), [("pageable", True), ("pinned", False)])
def test_asynchronous_copy_blocks_only_if_the_memory_is_pageable(trace, memory, blocks):
    traced = trace(CUDA_BOOKS, f"copies_to_{memory}_memory")
    assert (traced.report["total"]["sync"]["blocking_copy_time_ms"] > 0) == blocks


@pytest.mark.parametrize("scenario", ["frees", "resets"])
def test_allocation_that_overtakes_the_end_of_another_stays_live(trace, scenario):
    memory = trace(CUDA_BOOKS, scenario).report["total"]["memory"]
    assert (memory["bytes_allocated"], memory["bytes_deallocated"]) == (1300, 1000)


def test_memory_of_an_api_that_is_built_on_another_counts_once(trace):
    env = {"OCL_ICD_VENDORS": built("library/safety/liblayered.so")}
    report = trace(OPENCL.program, "many_stacks", 3, env=env).report
    memory = report["total"]["memory"]
    assert (memory["bytes_allocated"], memory["bytes_deallocated"]) == (30, 30)
    assert {each["api"] for each in report["allocations"]} == {"opencl"}


@pytest.mark.parametrize(("timer", "most_timed"), [("late", 99), (None, 1)])
def test_impossible_and_constant_durations_are_not_believed(trace, timer, most_timed):
    env = {"OCL_ICD_VENDORS": built("library/safety/libbad_timer.so"), "TEST_OPENCL_TIMER": timer}
    traced = trace(OPENCL.program, "launches", 100, env=env)
    kernel = row(traced.report["kernels"], name="bump", count=100)
    assert kernel["timed"] <= most_timed
    assert (kernel["time_ms"] or 0) < 1
    assert "untimed_commands" in traced.gaps


@pytest.mark.unsanitized
def test_threads_times_kernels_under_a_limit_on_address_space(trace):
    limited = "prlimit", "--as=4000000000", OPENCL.program
    env = OPENCL.env | {"MALLOC_ARENA_MAX": 4, "GPUTRACE_SUMMARY": "off"}
    traced = trace(*limited, "many_kernels_in_64_threads", 2500, env=env)
    assert traced.report["total"]["memory"]["kernel_submissions"] == 64 * 2500
    assert "out_of_space" not in traced.gaps
