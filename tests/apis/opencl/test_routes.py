"""However a program reaches OpenCL, each call counts once."""

import shutil
from pathlib import Path

import pytest

from apis.opencl.real_programs import OCLGRIND
from harness import PRELOAD, built, line_of, row, run

CALLS = {
    "clGetPlatformIDs": 1,
    "clGetDeviceIDs": 1,
    "clCreateContext": 1,
    "clCreateCommandQueueWithProperties": 1,
    "clCreateProgramWithSource": 1,
    "clBuildProgram": 1,
    "clCreateKernel": 1,
    "clCreateBuffer": 1,
    "clSetKernelArg": 1,
    "clEnqueueWriteBuffer": 1,
    "clEnqueueTask": 2,
    "clEnqueueReadBuffer": 1,
}
LOADER = next(Path("/usr/lib").glob("*/libOpenCL.so.1"))
HOST, LINKED = built("apis/opencl/host"), built("apis/opencl/linked")
LINKED_PLUGIN = built("apis/opencl/liblinked_plugin.so")
ROUTES = {
    "linked": [LINKED],
    "dlsym": [built("apis/opencl/looks_up"), "libOpenCL.so.1"],
    "plugin": [HOST, "local", LINKED_PLUGIN],
    "plugin_dlsym": [HOST, "local", built("apis/opencl/liblooks_up_plugin.so")],
    "deepbind": [HOST, "deepbind", LINKED_PLUGIN],
    "deepbind_dlsym": [HOST, "deepbind", built("apis/opencl/liblooks_up_plugin.so")],
}


def each_of(*names):
    """ASan refuses RTLD_DEEPBIND."""
    return [
        pytest.param(name, marks=[pytest.mark.unsanitized] if "deepbind" in name else [])
        for name in names
    ]


def check(traced, runs=1):
    report = traced.report
    assert traced.stdout == "42\n" * runs
    assert {each["name"]: each["count"] for each in report["calls"]} == {
        name: count * runs for name, count in CALLS.items()
    }
    assert row(report["kernels"], name="bump")["timed"] == 2 * runs
    leak = line_of("apis/opencl/client.c", "the leak")
    assert {each["stack"][0]["line"] for each in report["allocations"]} == {leak}
    assert report["devices"][0]["name"]


def rename_loader(source, target):
    """A copy that names the loader as a Python wheel would."""
    target.write_bytes(source.read_bytes().replace(b"libOpenCL.so.1\0", b"libOpenCL-x.so\0"))
    return target


@pytest.mark.parametrize("route", each_of(*ROUTES))
def test_route(trace, route):
    check(trace(*ROUTES[route]))


def test_references_without_a_symbol_version(trace):
    plugin = built("apis/opencl/libunversioned_plugin.so")
    check(trace(HOST, "local", plugin, env={"LD_PRELOAD": f"{PRELOAD} {LOADER}"}))


@pytest.mark.parametrize("binding", each_of("local", "deepbind"))
def test_private_loader_beside_the_systems(trace, tmp_path, binding):
    rename_loader(LOADER, tmp_path / "libOpenCL-x.so")
    bundled = rename_loader(LINKED_PLUGIN, tmp_path / "bundled.so")
    check(trace(HOST, binding, bundled, LINKED_PLUGIN, env={"LD_LIBRARY_PATH": tmp_path}), runs=2)


@pytest.mark.parametrize("route", each_of("dlsym", "deepbind_dlsym"))
def test_driver_whose_dispatch_table_binds_to_our_exports(trace, route):
    # Oclgrind's entries for OpenCL 2.0 go through the global scope.
    check(trace(*ROUTES[route], env=OCLGRIND, timeout=30))


def test_runtime_that_replaces_the_loader(trace):
    runtime = "/usr/lib/oclgrind/liboclgrind-rt.so"
    check(trace(LINKED, env={"LD_PRELOAD": f"{PRELOAD} {runtime}"}))


def test_two_copies_of_the_library_count_once(trace, tmp_path):
    second = shutil.copy(PRELOAD.split()[-1], tmp_path)
    check(trace(LINKED, env={"LD_PRELOAD": f"{PRELOAD} {second}"}))


@pytest.mark.unsanitized
def test_child_without_the_preload_is_not_traced(trace):
    traced = trace("env", "-u", "LD_PRELOAD", LINKED)
    assert (traced.stdout, traced.profiles) == ("42\n", [])


def test_other_layers_stay_listed(trace):
    traced = trace("sh", "-c", "printenv OPENCL_LAYERS", env={"OPENCL_LAYERS": "/a/theirs.so"})
    assert traced.stdout == f"/a/theirs.so:{PRELOAD.split()[-1]}\n"


def test_every_function_of_the_loader_is_exported_under_its_version():
    def exports(library):
        listing = run("nm", "-D", "--defined-only", library).stdout
        return {word.replace("@@", "@") for word in listing.split() if word.startswith("cl")}

    assert len(exports(LOADER)) > 120
    assert exports(LOADER) <= exports(PRELOAD.split()[-1])
