import re
import signal

import pytest

from apis.opencl.real_programs import OCLGRIND
from harness import built, row

pytestmark = pytest.mark.timed

PROGRAM = built("apis/opencl/scenarios")
QUIRKY = {"OCL_ICD_VENDORS": built("drivers/libquirky.so")}


@pytest.mark.parametrize(
    ("scenario", "env", "queues"),
    [("queue_properties", {}, 4), ("queue_flags", {}, 2), ("queue_flags", OCLGRIND, 2)],
)
def test_program_cannot_tell_that_its_queues_are_profiled(trace_unharmed, scenario, env, queues):
    traced = trace_unharmed(PROGRAM, scenario, env=env)
    assert traced.returncode == 0
    assert row(traced.report["kernels"], name="bump")["timed"] == queues


def test_our_events_do_not_show_in_reference_counts(trace_unharmed):
    assert trace_unharmed(PROGRAM, "reference_counts").stdout.count("REFERENCE_COUNT: 0, ") == 4


def test_changing_queue_properties(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "changes_queue_properties", env=QUIRKY)
    assert row(traced.report["kernels"], name="bump")["timed"] == 2


def test_times_are_those_of_the_programs_own_events(trace):
    traced = trace(PROGRAM, "own_timing")
    launches, copies = zip(*(map(int, line.split()) for line in traced.stdout.splitlines()))
    kernel = row(traced.report["kernels"], name="spin")
    to_the_nanosecond = {"abs": 1e-6}
    assert kernel["time_ms"] == pytest.approx(sum(launches) / 1e6, **to_the_nanosecond)
    assert kernel["min_ms"] == pytest.approx(min(launches) / 1e6, **to_the_nanosecond)
    assert kernel["max_ms"] == pytest.approx(max(launches) / 1e6, **to_the_nanosecond)
    assert traced.report["devices"][0]["busy_ms"] == pytest.approx(kernel["time_ms"])
    copy_time = traced.report["total"]["sync"]["total_transfer_time_ms"]
    assert copy_time == pytest.approx(sum(copies) / 1e6, **to_the_nanosecond)


def test_without_device_time_the_figures_are_null(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "queue_properties", env={"GPUTRACE_DEVICE_TIME": "Off"})
    assert row(traced.report["kernels"], name="bump", count=4)["time_ms"] is None
    assert traced.report["total"]["execution"]["total_execution_time_ms"] is None
    assert "device_time_off" in traced.gaps


@pytest.mark.parametrize("wait", ["wait_on_another_queue", "wait_out_of_order", "blocking_read"])
def test_what_a_wait_covered_is_in_the_profile_when_it_returns(trace, wait):
    traced = trace(PROGRAM, f"killed_after_{wait}", status=-signal.SIGKILL)
    assert row(traced.report["kernels"], name="bump")["timed"] == 7


def test_exit_with_a_command_that_can_never_run(trace):
    traced = trace(PROGRAM, "exits_with_unset_user_event")
    assert row(traced.report["kernels"], name="bump", count=1, timed=0)
    assert "unfinished_commands" in traced.gaps


def test_exit_while_the_driver_is_still_compiling(trace, tmp_path):
    # PoCL itself crashes in a few such exits of a hundred, untraced too. A wait in a destructor of
    # ours would crash in all.
    runs = (
        trace(
            PROGRAM, "exits_without_waiting", env={"POCL_CACHE_DIR": tmp_path / cold}, status=None
        )
        for cold in "abcd"
    )
    traced = next(each for each in runs if each.returncode == 0)
    launched = row(traced.report["kernels"], name="bump", count=20)
    assert ("unfinished_commands" in traced.gaps) == (launched["timed"] < 20)


def test_command_whose_user_event_failed(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "user_event_fails")
    assert row(traced.report["kernels"], name="bump", count=1, timed=0)
    assert "failed_commands" in traced.gaps
    assert "unfinished_commands" not in traced.gaps


@pytest.mark.parametrize(
    ("scenario", "env", "allocations", "allocated", "live"),
    [
        ("frees_in_callback", {}, 2, 4196, 0),
        ("image_over_buffer", OCLGRIND, 1, 4096, 4096),
        ("queued_svm_free", {}, 3, 4396, 4096),
        ("makes_pipe", QUIRKY, 2, 5696, 4096),
    ],
)
def test_memory(trace, scenario, env, allocations, allocated, live):
    memory = trace(PROGRAM, scenario, env=env).report["total"]["memory"]
    assert (memory["total_allocations"], memory["bytes_allocated"]) == (allocations, allocated)
    assert memory["bytes_allocated"] - memory["bytes_deallocated"] == live


def test_context_of_two_devices(trace):
    traced = trace(PROGRAM, "two_devices", env={"POCL_DEVICES": "pthread pthread"})
    assert len(traced.report["devices"]) == 2
    assert {each["device"] for each in traced.report["allocations"] if each["bytes"] != 4096} == {
        None
    }
    assert traced.report["total"]["sync"]["cross_gpu_transfers"] == 1
    assert "copy_devices_unknown" in traced.gaps


@pytest.mark.parametrize(
    ("scenario", "env", "launches"),
    [("command_buffer", {}, 6), ("newer_command_buffer", QUIRKY, 0)],
)
def test_command_buffer_counts_each_time_it_runs(trace, scenario, env, launches):
    traced = trace(PROGRAM, scenario, env=env)
    total = traced.report["total"]
    assert total["execution"]["graph_launches"] == 3
    assert total["memory"]["kernel_submissions"] == launches
    assert total["execution"]["total_kernel_executions"] == launches
    assert row(traced.report["transfers"], direction="device_to_device", count=3, bytes=1500)
    assert row(traced.report["lines"], name="clEnqueueCommandBufferKHR", count=3)["device_ms"] > 0
    assert "command_buffer_untimed" in traced.gaps


def test_zero_reversed_and_wrapped_timestamps_leave_a_command_untimed(trace):
    traced = trace(PROGRAM, "bad_timestamps", env=QUIRKY)
    assert row(traced.report["transfers"], count=4, timed=1)["time_ms"] == pytest.approx(1e-5)
    assert "untimed_commands" in traced.gaps


def test_our_events_do_not_pile_up_buffers_in_a_program_that_never_waits(trace):
    traced = trace(PROGRAM, "never_waits", env=QUIRKY)
    assert int(re.search(r"driver's peak: (\d+)", traced.stderr)[1]) < (1 << 24) + (1 << 20)
    assert row(traced.report["transfers"], count=20000, timed=20000)


def test_our_events_do_not_keep_a_context_alive(trace):
    traced = trace(PROGRAM, "waits_for_its_contexts_end", timeout=60)
    assert row(traced.report["kernels"], name="spin")["timed"] == 20


@pytest.mark.unsanitized
def test_counting_goes_on_after_a_jump_out_of_a_call(trace):
    traced = trace(PROGRAM, "jumps_out_of_a_wait")
    assert row(traced.report["kernels"], name="bump", count=5, timed=5)
    assert "abandoned_call" in traced.gaps


def test_bytes_that_a_read_has_yet_to_fill_are_no_repeated_upload(trace):
    traced = trace(PROGRAM, "uploads_what_it_is_still_reading", env={"GPUTRACE_HASH_COPIES": 1})
    rules = {finding["rule"] for finding in traced.report["findings"]}
    assert "small_copies" in rules
    assert "repeated_upload" not in rules


def test_our_polls_run_none_of_the_programs_callbacks(trace_unharmed):
    traced = trace_unharmed(PROGRAM, "holds_off_a_callback", env=QUIRKY)
    assert traced.stdout == "0CL_EVENT_COMMAND_EXECUTION_STATUS: 0, 0\n1\n"
    assert row(traced.report["kernels"], count=2, timed=2)


def test_unknown_extension_that_may_submit_is_a_gap(trace):
    assert trace(PROGRAM, "looks_up_an_unknown_extension", env=QUIRKY).gaps == {"opencl_extension"}
