"""The program sees what it would untraced."""

import fcntl
import os
import subprocess

import pytest

from harness import PRELOAD, built, environment, row, run
from library.safety.apis import OPENCL, jobs_in, warnings_in

NESTED_TEMPLATE = "_Z6kernelI" + "1AI" * 400 + "i" + "E" * 400 + "Evv"


@pytest.mark.unsanitized
def test_signals_descriptors_errno_and_dlerror(trace_unharmed, api):
    assert "dlerror none" in trace_unharmed(api.program, "shows_its_process", env=api.env).stderr


def test_process_without_a_gpu_call_shows_no_sign_of_us(trace, api):
    traced = trace(api.program, "counts_threads", env=api.env | {"GPUTRACE_STACKS": "bad"})
    assert (traced.stdout, traced.stderr, traced.directory.exists()) == ("1\n", "", False)


def test_listing_devices_leaves_nothing(trace):
    script = "import pyopencl; print(pyopencl.get_platforms()[0].get_devices()[0].type)"
    traced = trace("/usr/bin/python3", "-c", script)
    assert (traced.stdout, traced.stderr, traced.directory.exists()) == ("2\n", "", False)


def test_program_that_closes_every_descriptor_keeps_its_files(trace_unharmed, api):
    assert trace_unharmed(api.program, "closes_all_descriptors", env=api.env).stdout == "4\n" * 4


def test_summary_never_lands_in_a_file_that_took_descriptor_2(trace, tmp_path):
    assert (
        jobs_in(trace(OPENCL.program, "reuses_standard_error", env=OPENCL.env).report["total"]) == 1
    )
    assert (tmp_path / "data").read_bytes() == b""


@pytest.mark.parametrize("reader", ["gone", "stuck"])
def test_standard_error_that_nobody_reads(tmp_path, reader):
    reading, writing = os.pipe()
    if reader == "gone":
        os.close(reading)
    else:
        os.write(writing, bytes(fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ) - 4096))
    env = environment(OPENCL.env | {"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": tmp_path})
    assert subprocess.call([OPENCL.program, "returns"], env=env, stderr=writing, timeout=20) == 0


@pytest.mark.parametrize("directory", [None, "made/if/missing"])
def test_profile_goes_where_the_process_started(trace, tmp_path, directory):
    trace(OPENCL.program, "changes_directory", env=OPENCL.env | {"GPUTRACE_DIR": directory})
    assert [path.parent for path in tmp_path.rglob("*.gputrace")] == [tmp_path / (directory or "")]


def test_summary_ignores_the_programs_locale(trace_unharmed, tmp_path):
    assert run("localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE").returncode == 0
    env = OPENCL.env | {"LOCPATH": tmp_path, "LC_ALL": "de_DE"}
    traced = trace_unharmed(OPENCL.program, "sets_a_decimal_comma", env=env)
    assert traced.stdout == "1,5\n"
    assert "2.48 KiB" in traced.stderr


@pytest.mark.unsanitized
def test_huge_name_and_exit_on_a_16_kib_stack(trace, api):
    traced = trace(api.program, "runs_on_a_16_kib_stack", NESTED_TEMPLATE, env=api.env)
    assert "For the full report" in traced.stderr
    assert traced.report["kernels"][0]["name"].count("A<") == 400
    assert traced.report["allocations"][0]["stack"]


def test_module_that_takes_anothers_place(trace, api):
    plugins = [built(f"library/safety/libplugin_of_{size}.so") for size in (1000, 3000, 1000)]
    allocations = trace(api.program, "runs_plugins", *plugins, env=api.env).report["allocations"]
    for size, count in [(1000, 2), (3000, 1)]:
        stack = row(allocations, bytes=size * count)["stack"]
        assert row(stack, function="plugin_run")["module"].endswith(f"libplugin_of_{size}.so")
        assert row(stack, function="main")


def test_cpp_unwinding_in_a_c_host(trace_unharmed, api):
    plugin = built("library/safety/libunwinding_plugin.so")
    traced = trace_unharmed(api.program, "runs_plugins", plugin, env=api.env)
    assert traced.stdout == "destructor ran\ncaught\n"


def test_plugin_whose_constructor_waits_for_a_gpu_thread(trace_unharmed, api):
    plugin = built("library/safety/libjoining_plugin.so")
    traced = trace_unharmed(api.program, "runs_plugins", plugin, env=api.env, timeout=20)
    assert jobs_in(traced.report["total"]) == 1


def test_first_call_of_all_on_a_thread_that_a_constructor_waits_for(trace):
    """The loaders of the other APIs open their drivers then, and so hang untraced too."""
    plugin = built("library/safety/libjoining_cuda.so")
    traced = trace(built("library/safety/loads_plugin"), plugin, timeout=20)
    assert jobs_in(traced.report["total"]) == 1


def test_program_started_through_the_dynamic_loader(trace):
    (loader,) = (word for word in run("ldd", OPENCL.program).stdout.split() if "/ld-linux" in word)
    traced = trace(loader, OPENCL.program, "returns", env=OPENCL.env)
    assert row(traced.report["allocations"][0]["stack"], function="main")


@pytest.mark.unsanitized
def test_dlsym_answers_as_it_would_untraced(trace_unharmed):
    traced = trace_unharmed(built("library/safety/look_ups"))
    assert traced.stdout.startswith("clGetPlatformIDs: missing")
    assert "plugin_run: found" in traced.stdout
    assert "clFinish: found, errno 33, no error\nclFinish: missing" in traced.stdout
    assert (traced.stderr, traced.profiles) == ("", [])


def test_weak_reference_gets_the_apis_own_error(trace_unharmed):
    assert trace_unharmed(built("library/safety/look_ups"), "weak").stdout == "weak -1001"


@pytest.mark.unsanitized
@pytest.mark.parametrize("order", ["{ours} {theirs}", "{theirs} {ours}"])
def test_beside_another_preload(trace, order):
    preload = order.format(ours=PRELOAD, theirs=built("library/safety/libshim.so"))
    traced = trace(OPENCL.program, "shows_its_process", env=OPENCL.env | {"LD_PRELOAD": preload})
    assert traced.stdout.count("the shim saw clFinish") == 2
    assert "random 41\n" in traced.stdout
    assert row(traced.report["calls"], name="clFinish")["count"] == 2


def test_bad_value_gets_the_default_and_one_warning(trace, api):
    env = api.env | {"GPUTRACE_SUMMARY": "maybe\x1b[31m", "GPUTRACE_HASH_COPIES": " YES\r"}
    traced = trace(api.program, "forks_children", env=env)
    assert warnings_in(traced.stderr) == [
        "gputrace: GPUTRACE_SUMMARY=maybe?[31m is not on or off; using on"
    ]
    assert traced.stderr.count("is not on or off") == 1


def test_summary_can_be_switched_off(trace):
    traced = trace(OPENCL.program, "returns", env=OPENCL.env | {"GPUTRACE_SUMMARY": "False"})
    assert (traced.stderr, len(traced.profiles)) == ("", 1)


def test_stacks_none_keeps_the_immediate_caller(trace, api):
    traced = trace(api.program, "returns", env=api.env | {"GPUTRACE_STACKS": "none"})
    functions = [frame["function"] for frame in traced.report["allocations"][0]["stack"]]
    assert "gpu_allocate" in functions
    assert "main" not in functions
