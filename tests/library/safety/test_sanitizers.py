"""A program that is clean under a sanitizer stays clean."""

import pytest

from harness import built, gputrace
from library.safety.apis import ON_NETWORK, OPENCL, jobs_in, warnings_in

pytestmark = pytest.mark.unsanitized

WITH_ASAN = built("library/safety/with_address_sanitizer")
# ThreadSanitizer cannot start under the widest randomisation of addresses.
WITH_TSAN = ("setarch", "-R", built("library/safety/with_thread_sanitizer"))
DEFAULTS = OPENCL.env | dict.fromkeys(["ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS"])


def test_address_sanitizer_starts_in_a_program_with_no_gpu_call(trace):
    assert trace(WITH_ASAN, "counts_threads", env=DEFAULTS).stderr == ""


def test_leak_sanitizer_finds_nothing_of_ours(trace, tmp_path):
    traced = trace(WITH_ASAN, "keeps_all_it_makes", env=DEFAULTS)
    assert (jobs_in(traced.report["total"]), warnings_in(traced.stderr)) == (1, [])
    result = gputrace("run", WITH_ASAN, "keeps_all_it_makes", env=DEFAULTS, cwd=tmp_path)
    assert (result.returncode, "bump" in result.stderr) == (0, True)


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["mapped", "snapshots"])
def test_thread_sanitizer_finds_no_race(trace, env):
    traced = trace(*WITH_TSAN, "four_threads", 2000, env=DEFAULTS | env)
    assert traced.report["total"]["memory"]["kernel_submissions"] == 8000


def test_child_may_start_a_thread_under_thread_sanitizer(trace):
    traced = trace(*WITH_TSAN, "child_starts_a_thread", env=DEFAULTS)
    assert jobs_in(traced.report["total"]) == 2
