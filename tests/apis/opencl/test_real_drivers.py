"""What real drivers and loaders do. Where one cannot be had, a test driver does the same."""

import signal

import pytest

from apis.opencl.real_programs import POCL_7
from harness import built, row

PROGRAM = built("apis/opencl/real_drivers")
QUIRKY = {"OCL_ICD_VENDORS": built("drivers/libquirky.so")}
PACED = {"OCL_ICD_VENDORS": built("drivers/libpaced.so")}
INTEL = PACED | {"TEST_OPENCL_INTEL": 1}


@pytest.mark.vendor
def test_a_driver_that_writes_into_the_event_of_a_copy_that_failed(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "svm_copy_fails", env=POCL_7)
    assert [status != "0" for status in traced.stdout.split()] == [True, True, True, False]
    assert row(traced.report["transfers"], count=1, timed=1)


@pytest.mark.vendor
def test_a_remapped_command_buffer_is_counted(trace):
    traced = trace(PROGRAM, "remapped_command_buffer", env=POCL_7)
    assert row(traced.report["kernels"], name="bump", count=5)


def test_a_buffer_that_our_event_holds_ends_soon_and_not_inside_the_programs_calls(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "waits_for_a_destructor", env=QUIRKY)
    assert traced.stdout == "destroyed 1, surprised 0\n"


def test_a_device_without_a_timer(trace):
    traced = trace(PROGRAM, "uploads", env=QUIRKY | {"TEST_OPENCL_NO_TIMER": 1})
    assert row(traced.report["transfers"], count=10, timed=0, time_ms=None)
    assert "opencl_no_timer" in traced.gaps


def test_no_question_of_ours_blocks_the_program(trace):
    traced = trace(PROGRAM, "works_beside_a_long_kernel", env=INTEL)
    assert "blocked the program" not in traced.stderr
    assert row(traced.report["kernels"], count=603, timed=603)


@pytest.mark.parametrize("env", [PACED, INTEL], ids=["plain", "intel"])
def test_commands_are_collected_while_the_program_sits_in_its_own_code(trace, env):
    traced = trace(PROGRAM, "killed_in_own_code", env=env, status=-signal.SIGKILL)
    assert row(traced.report["kernels"], count=7, timed=7)


def test_a_wait_asks_nothing_of_the_queues_that_it_does_not_depend_on(trace):
    traced = trace(PROGRAM, "waits_beside_many_queues", env=PACED)
    assert int(traced.stdout) <= 3
    assert row(traced.report["kernels"], count=1100, timed=100)


def test_a_new_kernel_makes_us_forget_no_other(trace):
    traced = trace(PROGRAM, "makes_kernels_between_launches", env=QUIRKY)
    counts = {each["name"]: each["count"] for each in traced.report["kernels"]}
    assert counts == {"bump": 100, "spin": 1, "flip": 1}
    assert "names asked: 3\n" in traced.stderr


@pytest.mark.parametrize(
    ("binding", "env"),
    [("local", {}), pytest.param("deepbind", {"USE_LAYERS": 1}, marks=pytest.mark.unsanitized)],
)
def test_a_loader_with_no_queries_and_the_newer_layer_interface(trace, binding, env):
    traced = trace(
        built("apis/opencl/host"), binding, built("apis/opencl/libsmall_client.so"), env=env
    )
    assert traced.report["total"]["memory"]["bytes_allocated"] == 64
