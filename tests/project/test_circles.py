"""No source files of one folder need each other, directly or through others."""

import graphlib
import json
import re
from pathlib import Path

import pytest

from harness import BUILD, ROOT, run

FOLDERS = [
    *sorted(f"hooks/{each.parent.name}" for each in ROOT.glob("hooks/*/CMakeLists.txt")),
    "report/model",
    "tools/check",
]
# An API's descriptor points at its folder's functions, and they name their API by its address.
DESCRIPTOR = re.compile(r"\w+_api|(cuda|hip)_streams")


def symbols_by_source(folder):
    """For each file, the symbols that it defines and those that it needs."""
    symbols = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        source, output = Path(entry["file"]), re.search(r" -o (\S+)", entry["command"])[1]
        if source.is_relative_to(ROOT / folder) and not output.startswith("tests/"):
            listing = run("gcc-nm", "--extern-only", "--portability", BUILD / output).stdout
            rows = [line.split()[:2] for line in listing.splitlines()]
            needed = {name for name, kind in rows if kind == "U" and not DESCRIPTOR.fullmatch(name)}
            symbols[source.name] = ({name for name, kind in rows if kind in "TDBR"}, needed)
    return symbols


@pytest.mark.parametrize("folder", FOLDERS)
def test_files_can_be_read_in_an_order(folder):
    symbols = symbols_by_source(folder)
    assert any(needed for _, needed in symbols.values())
    needs = {
        source: {other for other, (defined, _) in symbols.items() if defined & needed}
        for source, (_, needed) in symbols.items()
    }
    graphlib.TopologicalSorter(needs).prepare()  # names the circle if there is one
