"""PyTorch's real CUDA wheels on the test driver.

`PYTHONPATH=tests python -m apis.pytorch.rig new` prints the variables, for a shell.
"""

import fcntl
import functools
import sys
from pathlib import Path

from drivers.pytorch import build
from harness import CACHE, ROOT, built

WHEELS = ["new", "old"]
PROGRAMS = ROOT / "tests/apis/pytorch/programs"
STARTUP = ROOT / "tests/apis/pytorch/startup"
PYTHON = CACHE / "venv/bin/python"
HEADERS = {"new": [], "old": [CACHE / "cudart-12/nvidia/cuda_runtime/include"]}


def stand_ins(wheel: str, packages: Path, driver: Path) -> Path:
    """Built once for all workers, and again when something that they are made from changes."""
    out = built(f"apis/pytorch/{wheel}")
    out.mkdir(parents=True, exist_ok=True)
    inputs = [*build.HERE.rglob("*.[chp]*"), driver, packages]
    with (out / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = out / "done"
        if not done.exists() or done.stat().st_mtime < max(each.stat().st_mtime for each in inputs):
            includes = [*HEADERS[wheel], CACHE / "cuda/include"]
            build.build(packages / "torch", driver, includes, out)
            done.touch()
    return Path(out)


@functools.cache
def on_stand_ins(wheel: str) -> dict[str, str]:
    """The variables under which PYTHON imports that wheel and finds two GPUs, of 4 and 8 GiB."""
    packages = CACHE / f"pytorch-{wheel}/site-packages"
    driver = built("drivers/cuda/libcuda.so.1")
    return {
        "LD_LIBRARY_PATH": f"{driver.parent}:{stand_ins(wheel, packages, driver)}",
        "PYTHONPATH": f"{STARTUP}:{packages}:{CACHE / 'pytorch-imports/site-packages'}",
        "TORCH_CUDA_EXPANDABLE_SEGMENTS_IPC": "0",
        "OMP_NUM_THREADS": "1",
    }


if __name__ == "__main__":
    for name, value in on_stand_ins(sys.argv[1]).items():
        print(f"export {name}={value}")
