"""The interpreters under test, and ways to run the scripts on them and read their stacks."""

from pathlib import Path

import pytest

from harness import CACHE, built, line_of, run

HERE = Path(__file__).parent
SYSTEM = Path("/usr/bin/python3")
RELAY = built("apis/python/librelay.so")
ENVIRONMENT = {"PYTHONPATH": HERE / "site-packages", "PYTHONDONTWRITEBYTECODE": 1}


def from_conda(name, *more):
    return pytest.param(
        CACHE / f"python-{name}/bin/python3", *more, id=name, marks=pytest.mark.vendor
    )


on_every_version = pytest.mark.parametrize(
    "python",
    [pytest.param(SYSTEM, id="system"), *(from_conda(f"3.{minor}") for minor in range(10, 15))],
)


def script(name):
    return HERE / "scripts" / name


def place(name, marker):
    return str(script(name)), line_of(f"apis/python/scripts/{name}", marker)


def configured(python, *names):
    """Values from the interpreter's build."""
    code = f"import sysconfig; print(*sysconfig.get_config_vars(*{names}), sep='\\n')"
    return run(python, "-c", code).stdout.splitlines()


def python_frames(stack):
    return [frame for frame in stack if frame["module"] is None and frame["function"]]


def own_places(stack):
    """Innermost first: the files and lines of the frames that are in the scripts."""
    places = [(frame["file"], frame["line"]) for frame in python_frames(stack)]
    return [each for each in places if each[0] and Path(each[0]).parent == HERE / "scripts"]
