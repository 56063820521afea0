import fcntl
import os

import pytest

from command.package.installing import fresh_venv, succeed
from harness import BUILD, ROOT


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """shared(name, make) calls make(directory) once, in whichever worker comes first."""
    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def made_once(name, make):
        with (base / f"{name}.lock").open("a+") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not os.fstat(lock.fileno()).st_size:
                make(base / name)
                lock.write("made")
        return base / name

    return made_once


@pytest.fixture(scope="session")
def packages(shared):
    variables = {"GPUTRACE_BUILD": BUILD}
    return shared("packages", lambda into: succeed(ROOT / "dev", "package", into, env=variables))


@pytest.fixture(scope="session")
def venv(shared, packages):
    """A fresh one, with the wheel installed."""
    (wheel,) = packages.glob("*-py3-none-manylinux_2_28_*.whl")
    return shared("venv", lambda into: fresh_venv(into, "--no-index", wheel))
