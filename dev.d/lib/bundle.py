"""bundle.py ENVIRONMENT TREE copies into an installed tree the libraries that it takes from a conda
environment, with their licences."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

TERMINFO_DIRECTORIES = b"/etc/terminfo:/lib/terminfo:/usr/share/terminfo"


def patchelf(*arguments: object) -> list[str]:
    return subprocess.check_output(["patchelf", *map(str, arguments)], text=True).split()


def needed_from(directory: Path, binary: Path) -> set[str]:
    """The libraries in the directory that the binary loads, directly or not."""
    names = {name for name in patchelf("--print-needed", binary) if (directory / name).exists()}
    return names.union(*(needed_from(directory, directory / name) for name in names))


def package_of(environment: Path, library: str) -> dict[str, Any]:
    records = (json.loads(path.read_text()) for path in environment.glob("conda-meta/*.json"))
    (record,) = (each for each in records if f"lib/{library}" in each["files"])
    return dict(record)


def use_hosts_terminfo(environment: Path, library: Path) -> None:
    """conda writes the environment's path into a padded field of ncurses. So do we, the host's."""
    field = re.escape(os.fsencode(environment / "share/terminfo")) + b"\0+"
    content, count = re.subn(
        field, lambda old: TERMINFO_DIRECTORIES.ljust(len(old[0]), b"\0"), library.read_bytes()
    )
    if not count or len(content) != library.stat().st_size:
        sys.exit(f"{library}: found no room for the terminfo directories")
    # It also looks for xterm in 78/, where Linux systems have x/. The new format is as long.
    if b"/%02x/%s\0" not in content:
        sys.exit(f"{library}: found no format for a terminfo entry's path")
    library.write_bytes(content.replace(b"/%02x/%s\0", b"/%-1c/%s\0"))


def bundle(environment: Path, tree: Path) -> None:
    command, private = tree / "bin/gputrace", tree / "lib/gputrace"
    notices = tree / "share/doc/gputrace/bundled"
    private.mkdir()
    notices.mkdir()

    with (notices / "SOURCES").open("w") as sources:
        for name in sorted(needed_from(environment / "lib", command)):
            shutil.copyfile(environment / "lib" / name, private / name)
            package = package_of(environment, name)
            info = Path(package["extracted_package_dir"]) / "info"
            shutil.copytree(info / "licenses", notices / package["name"], dirs_exist_ok=True)
            print(
                f"{name}: conda-forge's {package['name']} {package['version']} {package['build']}",
                file=sources,
            )
    # The LGPL is a set of additions to the GPL, and must come with it.
    shutil.copy("/usr/share/common-licenses/GPL-3", notices / "elfutils")

    use_hosts_terminfo(environment, private / "libtinfow.so.6")
    # ncurses' pkg-config file adds the environment to the command's search path.
    patchelf("--force-rpath", "--set-rpath", "$ORIGIN/../lib/gputrace", command)


if __name__ == "__main__":
    bundle(Path(sys.argv[1]), Path(sys.argv[2]))
