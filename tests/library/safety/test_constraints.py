"""Programs that are short of stack or address space, or need their process to be a certain way."""

import signal

import pytest

from harness import row, run
from library.safety.apis import OPENCL, jobs_in

LIBRARIES = {
    "opencl": ("libOpenCL.so.1", "clFinish"),
    "cuda": ("libcuda.so.1", "cuInit"),
    "level_zero": ("libze_loader.so.1", "zeInit"),
}


def functions_in(stack):
    return [frame["function"] for frame in stack]


@pytest.mark.unsanitized
def test_little_address_space_is_added(trace):
    """One arena of glibc's malloc, for a thread of ours, would be 64 MiB."""
    command = OPENCL.program, "shows_its_address_space"
    bare, traced = run(*command, env=OPENCL.env), trace(*command, env=OPENCL.env)
    assert int(traced.stdout) - int(bare.stdout) <= 16


@pytest.mark.vendor
@pytest.mark.unsanitized
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(("mib", "output"), [(8, "0\n1\n"), (1, "12\n0\n")])
def test_mlockall_under_a_limit(trace_unharmed, when, mib, output):
    limited = "prlimit", f"--memlock={mib << 20}", "setpriv", "--bounding-set=-ipc_lock"
    traced = trace_unharmed(*limited, OPENCL.program, "locks_its_memory", when, env=OPENCL.env)
    assert (traced.stdout, jobs_in(traced.report["total"])) == (output, 1)


@pytest.mark.unsanitized
def test_fiber_with_4_kib_more_than_it_needs(trace, api):
    sizes = range(4096, 65536, 4096)
    needed = next(
        size
        for size in sizes
        if not run(api.program, "runs_on_a_fiber", size, env=api.env).returncode
    )
    # The OpenCL driver needs next to nothing, so 4 KiB must do there.
    size = needed if api is OPENCL else needed + 4096
    traced = trace(api.program, "runs_on_a_fiber", size, env=api.env)
    stack = row(traced.report["allocations"], bytes=1000)["stack"]
    assert "fiber_job" in functions_in(stack)
    assert traced.report["total"]["memory"]["kernel_submissions"] == 1


def test_stack_goes_on_through_a_signal_handler(trace):
    traced = trace(OPENCL.program, "allocates_in_a_signal_handler", env=OPENCL.env)
    functions = functions_in(row(traced.report["allocations"], bytes=signal.SIGUSR1)["stack"])
    assert {"allocate_in_handler", "allocates_in_a_signal_handler", "main"} <= set(functions)


def test_stack_goes_on_through_a_realigned_frame(trace):
    traced = trace(OPENCL.program, "realigns_its_stack", 1000, env=OPENCL.env)
    functions = functions_in(traced.report["allocations"][0]["stack"])
    assert {"allocate_from_realigned_frame", "realigns_its_stack", "main"} <= set(functions)


@pytest.mark.unsanitized
@pytest.mark.parametrize("route", ["linked", "dlsym"])
def test_unread_dlerror_is_kept(trace_unharmed, api, route):
    look_up = LIBRARIES[api.name] if route == "dlsym" else ()
    traced = trace_unharmed(api.program, "leaves_dlerror_unread", *look_up, env=api.env)
    assert traced.stdout.startswith("libmissing.so: cannot open")


@pytest.mark.vendor
@pytest.mark.unsanitized
def test_namespaces_that_need_a_single_thread(trace_unharmed):
    traced = trace_unharmed(OPENCL.program, "enters_namespaces", env=OPENCL.env)
    assert traced.stdout == "unshare: 0\nsetns: 0\nbad flags: 22\n"
    # The heartbeat went on afterwards.
    assert traced.report["time"]["wall_ms"] > 500


def test_signal_for_the_process_never_goes_to_a_thread_of_ours(trace_unharmed):
    traced = trace_unharmed(OPENCL.program, "waits_for_a_signal", env=OPENCL.env)
    assert int(traced.stdout) == signal.SIGUSR1


def test_exit_after_the_main_thread_has_its_stack_signals_and_descriptors(trace_unharmed):
    scenario = "exit_handler_runs_after_main_thread"
    traced = trace_unharmed(OPENCL.program, scenario, env=OPENCL.env, timeout=20)
    assert traced.stdout == "SIGTERM blocked: 0\n"
    assert jobs_in(traced.report["total"]) == 1
