"""bundle.py BUILD TOOLKIT BUNDLE gathers all that a GPU host needs to run these tests.

The bundle takes from the host only glibc, libgcc_s and NVIDIA's driver, and carries the Python
that runs this script.
"""

import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

SOURCES = Path(__file__).resolve().parent

VARIANTS = {
    "runtime-shared": ["-DSHARED_RUNTIME", "--cudart=none", "-l:libcudart.so.13"],
    "runtime-per-thread": ["--default-stream=per-thread"],
}
OF_ANY_HOST = re.compile(r"lib(c|m|dl|rt|util|pthread|gcc_s)\.so")
NEEDLESS_PYTHON = shutil.ignore_patterns(
    "__pycache__", "config-*", "*-packages", "test", "ensurepip", "lib2to3", "pydoc_data", "site*"
)


def output_of(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def compile_programs(toolkit: Path, folder: Path) -> None:
    """Their PTX lets the driver compile them for any GPU that CUDA 13 supports."""
    jobs = {source.stem: [str(source)] for source in sorted(SOURCES.glob("programs/*.cu"))}
    jobs |= {name: [*jobs["runtime"], *flags] for name, flags in VARIANTS.items()}
    nvcc = [toolkit / "bin/nvcc", "-arch=sm_75", "-g", "--Werror=all-warnings", f"-L{toolkit}/lib"]
    nvcc.append("-Xcompiler=-Wall,-Wextra,-static-libstdc++")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda name: output_of(*nvcc, *jobs[name], "-o", folder / name), jobs))


def copy_libraries_of(binaries: Iterable[Path], folder: Path) -> None:
    for name, path in re.findall(r"^\t(\S+) => (/\S+)", output_of("ldd", *binaries), re.MULTILINE):
        if not OF_ANY_HOST.match(name):
            shutil.copy(path, folder / name)


def copy_python(prefix: Path) -> Path:
    library = Path(sysconfig.get_path("stdlib"))
    shutil.copytree(library, prefix / "lib" / library.name, ignore=NEEDLESS_PYTHON)
    (prefix / "bin").mkdir()
    return Path(shutil.copy(sys.executable, prefix / "bin/python3"))


def copy_our_parts(build: Path, bundle: Path) -> None:
    for folder in ("runner", "frameworks"):
        shutil.copytree(SOURCES / folder, bundle / folder, ignore=NEEDLESS_PYTHON)
    for folder in ("programs", "cuda", "libraries"):
        (bundle / folder).mkdir()
    for path in ("bin/gputrace", "lib/libgputrace.so"):
        output_of("strip", "--strip-debug", build / path, "-o", bundle / Path(path).name)
    for name in ("driver", "librecorder.so"):
        shutil.copy(build / "tests/gpu" / name, bundle / "programs")
    # A source archive has no commit.
    commit = ["git", "-C", str(SOURCES), "describe", "--always", "--dirty"]
    (bundle / "version").write_bytes(
        subprocess.run(commit, capture_output=True, check=False).stdout
    )


def assemble(build: Path, toolkit: Path, bundle: Path) -> None:
    copy_our_parts(build, bundle)
    for name in ("libcudart.so.13", "libcupti.so.13"):
        shutil.copy(toolkit / "lib" / name, bundle / "cuda")
    compile_programs(toolkit, bundle / "programs")
    python = copy_python(bundle / "python")
    copy_libraries_of([bundle / "gputrace", python], bundle / "libraries")
    shutil.copy(SOURCES / "run.sh", bundle / "run")  # last, since it marks a whole bundle


if __name__ == "__main__":
    build, toolkit, bundle = map(Path, sys.argv[1:])
    shutil.rmtree(bundle, ignore_errors=True)
    assemble(build, toolkit, bundle)
