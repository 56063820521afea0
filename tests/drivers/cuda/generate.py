"""Writes the test driver's per-thread twins, its table for cuGetProcAddress, and old.map."""

import re
import sys
from pathlib import Path

from hooks.cuda.typedefs import driver_entries

OLD_VERSION = 12020
OWN_STREAM = "{0} ? {0} : CU_STREAM_PER_THREAD"


def twin(entry):
    function = entry.function
    arguments = [
        OWN_STREAM.format(argument) if parameter.startswith("CUstream ") else argument
        for parameter, argument in zip(function.parameters, function.arguments)
    ]
    return (
        f"CUresult {function.symbol}({', '.join(function.parameters)}) "
        f"{{ return {entry.legacy_symbol}({', '.join(arguments)}); }}"
    )


sources = "".join(path.read_text() for path in Path(__file__).parent.glob("*.c"))
defined = set(re.findall(r"^CUresult (cu\w+)\(", sources, re.MULTILINE))
known = driver_entries(Path(sys.argv[1]).read_text())
entries = [entry for entry in known if entry.legacy_symbol in defined]
lines = ['#include "tests/drivers/cuda/driver.h"']
lines += [twin(entry) for entry in entries if entry.function.symbol not in defined]
lines += ["const struct export entries[] = {"]
for entry in known:
    address = entry.function.symbol if entry.legacy_symbol in defined else "NULL"
    lines += [f'{{"{entry.name}", {entry.version}, {int(bool(entry.twin))}, {address}}},']
Path("entries.c").write_text("\n".join([*lines, "{0}};\n"]))
newer = [entry.function.symbol for entry in entries if entry.version > OLD_VERSION]
Path("old.map").write_text(f"{{ local: {'; '.join(newer)}; }};\n")
