"""The build for aarch64, under QEMU. `./dev test-cross` runs it."""

import json

from command.package.installing import succeed
from harness import CACHE, ROOT, row

UNOPTIMISED = "-GNinja", "-DCMAKE_BUILD_TYPE=None"


def test_the_cross_build_for_aarch64_traces_under_qemu(tmp_path):
    sysroot, out = CACHE / "arm64", tmp_path / "out"
    cross = "--toolchain", ROOT / "cmake/aarch64-linux-gnu.cmake", f"-DCMAKE_SYSROOT={sysroot}"
    succeed("cmake", "-S", ROOT, "-B", out, *UNOPTIMISED, *cross, "-DGPUTRACE_WERROR=ON")
    succeed("cmake", "--build", out)
    model_gpu = [ROOT / "tests/drivers/model_gpu" / name for name in ("model_gpu.c", "ptx.c")]
    flags = "-shared", "-fPIC", f"-I{ROOT}", f"-I{CACHE}/cuda/include", "-Wl,-soname,libcuda.so.1"
    succeed("aarch64-linux-gnu-gcc", *flags, *model_gpu, "-o", out / "libcuda.so.1")

    # The latency probe is a CUDA program that takes the hardest route: dlopen and dlsym.
    qemu = "qemu-aarch64", "-L", sysroot, "-E", f"LD_LIBRARY_PATH={out}"
    command = out / "bin/gputrace"
    preload = "-E", f"LD_PRELOAD={out}/lib/libgputrace.so"
    traced = succeed(*qemu, *preload, command, "latency", "--range", "4K", cwd=tmp_path)
    assert "gputrace report" in traced.stderr
    report = json.loads(succeed(*qemu, command, "report", tmp_path, "--format", "json").stdout)
    assert report["total"]["memory"]["kernel_submissions"] > 25
    assert len(row(report["allocations"], bytes=4096)["stack"]) > 3
