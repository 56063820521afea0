"""Builds the stand-in for NCCL, with every function of the real header."""

import re
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parent / "nccl.cpp"
INVALID_USAGE = 5


def build(includes: list[Path], out: Path) -> Path:
    """The first of `includes` holds NCCL's headers."""
    text = "".join(header.read_text() for header in sorted(includes[0].rglob("*.h")))
    names = sorted(set(re.findall(r"ncclResult_t\s+(nccl\w+)\(", text)))
    rest = out / "rest.c"
    rest.write_text(
        "".join(
            f"__attribute__((weak)) int {n}(void) {{ return {INVALID_USAGE}; }}\n" for n in names
        )
    )
    library = out / "libnccl.so.2"
    command = ["cc", "-O2", "-shared", "-fPIC", "-fno-exceptions", SOURCE, rest, "-o", library]
    flags = [f"-Wl,-soname,{library.name}", *(f"-isystem{folder}" for folder in includes)]
    subprocess.run([*map(str, command), *flags], check=True)
    return library
