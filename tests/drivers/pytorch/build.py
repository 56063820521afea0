"""Builds a stand-in for each NVIDIA library that a PyTorch wheel links."""

import re
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCES = {
    "cudart": sorted(HERE.glob("cudart/*.c")),
    "cublas": [HERE / "cublas.c"],
    "cublasLt": [HERE / "cublas.c"],
    "nvToolsExt": [HERE / "nvtx.c"],
}
# For libraries whose symbols have no version, or one that is not their soname.
PREFIXES = {"cufile": "cuFile", "nvshmem_host": "nvshmem", "cusparse": "$"}
VERSIONS = {"nvshmem_host": "NVSHMEM"}
NOT_SUPPORTED = 801


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, text=True, stdout=subprocess.PIPE, check=True).stdout


def filler(name: str, own: str) -> str:
    """The definition of a function that is only there to be linked."""
    if f"exported_{name}" in own:
        call = f"int exported_{name}(void *); return exported_{name}(first);"
    elif re.match(r"cublas.*[gG]emm", name):
        call = "int stand_in_gemm(void); return stand_in_gemm();"
    else:
        call = f"return {0 if name.startswith('cublas') else NOT_SUPPORTED};"
    return f"__attribute__((weak)) int {name}(void *first) {{ {call} }}\n"


def build(torch: Path, driver: Path, includes: list[Path], out: Path) -> None:
    """`includes` start with the headers of the wheel's major version of CUDA."""
    libraries = sorted(torch.glob("lib/*.so"))
    imports = set(re.findall(r" U (\w+)(?:@(\S+))?", output_of("nm", "-Du", *libraries)))
    # Triton compiles this file at run time.
    helper = (torch.parent / "triton/backends/nvidia/driver.c").read_text()
    imports |= {(name, "") for name in re.findall(r"\b(cu[A-Z]\w+)\(", helper)}
    in_driver = set(re.findall(r" T (\w+)", output_of("nm", "-D", driver)))
    dynamic = output_of("readelf", "-d", *libraries)
    needed = set(re.findall(r"NEEDED.*\[(lib(?:cu|nv|nccl)[^-\]]*)\]", dynamic))
    for soname in sorted(needed - {driver.name}):
        stem = soname[3:].split(".")[0]
        version = VERSIONS.get(stem, soname)
        # The runtime also takes what the wheel links and the driver lacks.
        prefix = "cu[A-Z](?!ile)" if stem == "cudart" else PREFIXES.get(stem, stem)
        wanted = {
            name for name, node in imports if (node == version if node else re.match(prefix, name))
        }
        sources = SOURCES.get(stem, [])
        own = "".join(source.read_text() for source in sources)
        (out / "rest.c").write_text("".join(filler(name, own) for name in wanted - in_driver))
        (out / "versions").write_text(f"{version} {{ global: *; }};")
        output_of(
            *("cc", "-O2", "-shared", "-fPIC", f"-I{HERE.parents[2]}", "-o", out / soname),
            *(f"-isystem{folder}" for folder in includes),
            *(*sources, out / "rest.c", *([driver] if "blas" in stem else [])),
            f"-Wl,-soname,{soname},--version-script,{out / 'versions'},-Bsymbolic",
        )
