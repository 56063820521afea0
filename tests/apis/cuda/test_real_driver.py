"""Routing on NVIDIA's own libcuda, runtimes and cuBLAS. With no GPU, their calls end in errors."""

import fnmatch
import re
import sys

import pytest

from apis.cuda.rig import calls, cuda_gaps, findings
from harness import CACHE, LIBRARY, ROOT, built, line_of, run, trace_into

sys.path.append(str(ROOT))
from hooks.cuda.generate import UNWRAPPED
from hooks.cuda.runtime import RUNTIME_VERSIONS, runtime_functions
from hooks.cuda.typedefs import driver_entries

pytestmark = pytest.mark.vendor

SOURCES = ROOT / "tests/apis/cuda/vendor"
DRIVER = CACHE / "cuda-driver/cuda-compat"
TOOLKIT = CACHE / "cuda-13/nvidia/cu13"
RUNTIMES = {major: CACHE / f"cudart-{major}/nvidia/cuda_runtime" for major in (11, 12)} | {
    13: TOOLKIT
}
# No device is visible, so that the tests mean the same on a machine that has one.
REAL = {"LD_LIBRARY_PATH": f"{DRIVER}:{TOOLKIT / 'lib'}", "CUDA_VISIBLE_DEVICES": ""}


def output_of(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


def vendor_header():
    return (built("../hooks/cuda/vendor.i")).read_text()


def symbols(path, *options):
    """The names at each address of a library."""
    found = {}
    for line in output_of("nm", "--defined-only", *options, path).splitlines():
        address, _, name = line.split()
        found.setdefault(int(address, 16), set()).add(name.partition("@")[0])
    return found


def nvcc(source, directory, runtime, *options):
    program = directory / "program"
    link = ["-cudart=none", "-l:libcudart.so.13"] if runtime == "shared" else []
    compiler = TOOLKIT / "bin/nvcc", "-g", "-w", f"-L{TOOLKIT / 'lib'}"
    output_of(*compiler, *options, SOURCES / source, *link, "-o", program)
    return program


@pytest.mark.parametrize("look_up", ["v1", "v2"])
def test_every_look_up_gets_the_wrapper_of_its_signature(trace, look_up):
    entries = driver_entries(vendor_header())
    driver_version = 13020
    entries = [entry for entry in entries if entry.version <= driver_version]
    assert len(entries) >= 634
    asked = "".join(f"{each.name} {each.version} {2 if each.twin else 1}\n" for each in entries)
    command = built("apis/cuda/look_ups"), look_up
    bare = output_of(*command, env=REAL, input=asked).splitlines()
    traced = trace(*command, env=REAL, input=asked).stdout.splitlines()
    assert len(bare) == len(traced) == len(entries)

    exported, ours = symbols(DRIVER / "libcuda.so.1", "-D"), symbols(LIBRARY)
    for entry, untraced, substitute in zip(entries, bare, traced):
        symbol = entry.function.symbol
        # The build has checked this symbol's wrapper against this entry's typedef.
        assert symbol in exported[int(untraced.split()[-1])], entry.typedef
        if UNWRAPPED.fullmatch(entry.name):
            assert substitute == untraced
        else:
            module, offset = substitute.rsplit(maxsplit=1)
            assert module == str(LIBRARY), entry.typedef
            assert {f"wrap0_{symbol}", f"wrap1_{symbol}"} & ours[int(offset)], entry.typedef


def test_static_runtime(trace_unharmed, tmp_path):
    report = trace_unharmed(nvcc("kernel.cu", tmp_path, "static"), env=REAL).report
    assert calls(report)["cuGetProcAddress"] > 400
    assert calls(report, "errors")["cuInit"] == 1
    assert not cuda_gaps(report)
    (failure,) = [each for each in report["findings"] if "cuInit" in each["message"]]
    line = line_of("apis/cuda/vendor/kernel.cu", "// allocates")
    assert [(each["function"], each["line"]) for each in failure["stack"]] == [("main", line)]


@pytest.mark.parametrize(
    ("runtime", "level"), [("static", "-O0"), ("static", "-O2"), ("shared", "-O2")]
)
def test_stacks_start_at_the_programs_line(tmp_path, runtime, level):
    source = "apis/cuda/vendor/launches.cu"
    program = nvcc("launches.cu", tmp_path, runtime, level, "--extended-lambda")
    for way in re.findall(r"// way:(\w+)", (ROOT / "tests" / source).read_text()):
        failures = findings(
            trace_into(tmp_path / way, program, way, env=REAL).report, "failed_call"
        )
        assert {each["stack"][0]["line"] for each in failures} == {line_of(source, f"way:{way}")}


def test_a_runtime_newer_than_the_headers_leaves_no_gap(trace_unharmed):
    runtime = str(CACHE / "cudart-13.2/nvidia/cu13/lib/libcudart.so.13")
    script = f"import ctypes; print(ctypes.CDLL({runtime!r}).cudaSetDevice(0))"
    report = trace_unharmed(sys.executable, "-c", script, env=REAL).report
    assert calls(report)["cuGetProcAddress"] > 400
    assert not cuda_gaps(report)


@pytest.mark.parametrize("stream", ["legacy", "per-thread"])
def test_shared_runtime_under_nvcc(trace_unharmed, tmp_path, stream):
    program = nvcc("kernel.cu", tmp_path, "shared", f"--default-stream={stream}")
    report = trace_unharmed(program, env=REAL).report
    names = ["cudaMalloc", "cudaLaunchKernel", "cudaMemset", "cudaDeviceSynchronize"]
    assert calls(report) == calls(report, "errors") == dict.fromkeys(names, 1)
    assert not cuda_gaps(report)


@pytest.mark.parametrize("major", RUNTIMES)
@pytest.mark.parametrize("has_driver", [True, False], ids=["driver", "no_driver"])
def test_each_major_runtime(trace_unharmed, tmp_path, major, has_driver):
    home, program = RUNTIMES[major], tmp_path / "program"
    headers = f"-I{home / 'include'}", f"-I{TOOLKIT / 'include'}"
    runtime = home / "lib" / RUNTIME_VERSIONS[major], f"-Wl,-rpath,{home / 'lib'}"
    output_of("g++", *headers, SOURCES / "runtime.cpp", *runtime, "-o", program)
    if not has_driver:
        # The machine may have one; a search that meets this file first goes no further.
        (tmp_path / "libcuda.so.1").write_text("not a library")
    env = REAL | {"LD_LIBRARY_PATH": DRIVER if has_driver else tmp_path}
    report = trace_unharmed(program, env=env).report
    names = re.findall(r", (cuda\w+)\(", (SOURCES / "runtime.cpp").read_text())
    assert calls(report) == calls(report, "errors") == dict.fromkeys(names, 1)
    if not has_driver:
        assert any("cudaErrorInsufficientDriver" in each["message"] for each in report["findings"])


@pytest.mark.parametrize("major", RUNTIMES)
def test_runtime_wrappers_match_their_runtime(tmp_path, major):
    home, functions = RUNTIMES[major], runtime_functions(vendor_header(), major)
    exported = set().union(*symbols(home / "lib" / RUNTIME_VERSIONS[major], "-D").values())
    wrapped = {function.symbol for function in functions}
    with_twins = {name for name in exported if re.sub(r"_pt(sz|ds)$", "", name) in wrapped}
    assert wrapped == with_twins

    # A declaration that differs from the header's is an error.
    declarations = [
        f"{each.result} {each.symbol}({', '.join(each.parameters)});" for each in functions
    ]
    for option in "-DLEGACY", "-DCUDA_API_PER_THREAD_DEFAULT_STREAM":
        source = "\n".join(
            [
                "#include <cuda_runtime_api.h>",
                *(f"#undef {name}" for name in wrapped),
                *declarations,
            ]
        )
        headers = f"-I{home / 'include'}", f"-I{TOOLKIT / 'include'}"
        output_of("gcc", "-fsyntax-only", option, *headers, "-xc", "-", input=source)


def test_cublas(trace_unharmed):
    script = (
        "from ctypes import *; print(CDLL('libcublas.so.13').cublasCreate_v2(byref(c_void_p())))"
    )
    report = trace_unharmed(sys.executable, "-c", script, env=REAL).report
    assert calls(report)["cuGetProcAddress"] > 400
    assert calls(report, "errors")["cuInit"] >= 1
    assert not cuda_gaps(report)


def test_docs_list_what_is_not_wrapped():
    patterns = (ROOT / "docs/cuda.md").read_text().split("```")[1].split()
    names = {entry.name for entry in driver_entries(vendor_header())}
    listed = {name for pattern in patterns for name in fnmatch.filter(names, pattern)}
    assert listed == set(filter(UNWRAPPED.fullmatch, names))
