"""The scenarios of tests/library/safety, on AMD's real runtimes.

Left out are those that the runtime fails untraced: it does not survive a fork or a limit on the
size of files, keeps threads of its own, and seeds rand. So are those that need kernels of any name.
"""

from dataclasses import dataclass

import pytest

from harness import ROOT
from library.safety import (
    test_constraints,
    test_endings,
    test_storage,
    test_surroundings,
    test_threads,
)
from library.safety.apis import Api

pytestmark = [pytest.mark.vendor, pytest.mark.unsanitized]
SCENARIOS = (
    "main",
    "endings",
    "forks",
    "surroundings",
    "loads",
    "constraints",
    "no_unwind_information",
)


@dataclass
class Hip(Api):
    program: str = ""


@pytest.fixture
def api(runtime, monkeypatch):
    monkeypatch.setitem(test_constraints.LIBRARIES, "hip", (runtime.library, "hipMalloc"))
    sources = [ROOT / f"tests/library/safety/{name}.c" for name in SCENARIOS]
    return Hip("hip", {}, runtime.program("gpu", sources=sources))


test_fiber_with_4_kib_more_than_it_needs = test_constraints.test_fiber_with_4_kib_more_than_it_needs
test_unread_dlerror_is_kept = test_constraints.test_unread_dlerror_is_kept
test_ending = test_endings.test_ending
test_exec_keeps_the_first_profile_and_starts_another = (
    test_endings.test_exec_keeps_the_first_profile_and_starts_another
)
test_directory_that_cannot_be_written = test_storage.test_directory_that_cannot_be_written
test_file_grows_while_the_program_has_no_descriptor_left = (
    test_storage.test_file_grows_while_the_program_has_no_descriptor_left
)
test_process_without_a_gpu_call_shows_no_sign_of_us = (
    test_surroundings.test_process_without_a_gpu_call_shows_no_sign_of_us
)
test_program_that_closes_every_descriptor_keeps_its_files = (
    test_surroundings.test_program_that_closes_every_descriptor_keeps_its_files
)
test_cpp_unwinding_in_a_c_host = test_surroundings.test_cpp_unwinding_in_a_c_host
test_stacks_none_keeps_the_immediate_caller = (
    test_surroundings.test_stacks_none_keeps_the_immediate_caller
)
test_finished_threads_slots_are_used_again = test_threads.test_finished_threads_slots_are_used_again


def test_four_threads_lose_nothing(trace, api):
    test_threads.test_four_threads_lose_nothing(trace, api, {})
