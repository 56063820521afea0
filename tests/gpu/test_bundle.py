"""The whole bundle, as `./dev test-gpu` builds it."""

import re
import shutil

import pytest

from apis.cupti.rig import variables
from gpu.runner.cases import PROGRAMS
from harness import BUILD, CACHE, ROOT, run

pytestmark = pytest.mark.vendor

OF_A_GPU_HOST = re.compile(r"ld-linux|lib(c|m|dl|rt|util|pthread|gcc_s|cuda)\.so")


def needed_by(path):
    return set(re.findall(r"\(NEEDED\).*\[(.*)\]", run("readelf", "-d", path).stdout))


def test_it_runs_away_from_the_build_and_takes_only_glibc_from_the_host(tmp_path):
    made = run(
        "/usr/bin/python3", "-B", ROOT / "tests/gpu/bundle.py", BUILD, CACHE / "nvcc/nvidia/cu13",
        tmp_path / "made", timeout=600,
    )  # fmt: skip
    assert made.returncode == 0, made.stderr
    bundle = tmp_path / "elsewhere/gpu-bundle"
    shutil.copytree(tmp_path / "made", bundle, symlinks=True)
    shutil.rmtree(tmp_path / "made")

    files = [path for path in bundle.rglob("*") if not path.is_dir()]
    assert not [path for path in files if path.is_symlink()]
    assert sum(path.stat().st_size for path in files) < 56 << 20
    assert {case.command.split()[0] for case in PROGRAMS} <= {path.name for path in files}
    binaries = [
        path
        for path in files
        if path.parent.name != "lib-dynload" and path.read_bytes().startswith(b"\x7fELF")
    ]
    lacking = set().union(*map(needed_by, binaries)) - {path.name for path in files}
    assert not [name for name in lacking if not OF_A_GPU_HOST.match(name)]

    # No cache, so nothing to build with.
    host = {"XDG_CACHE_HOME": tmp_path / "cache", "GPUTRACE_BUILD": bundle.parent}
    result = run(ROOT / "dev", "test-gpu", env=host | {"CUDA_VISIBLE_DEVICES": ""})
    assert result.returncode == 77, result.stdout + result.stderr
    assert "no NVIDIA GPU" in result.stdout
    paths = run(bundle / "python/bin/python3", "-ISc", "import sys; print(*sys.path, sep='\\n')")
    assert all(path.startswith(str(bundle)) for path in paths.stdout.splitlines()), paths.stdout

    result = run(ROOT / "dev", "test-gpu", "driver", "another-tool", env=host | variables())
    assert "2 ok, 0 failed" in result.stdout, result.stdout + result.stderr
