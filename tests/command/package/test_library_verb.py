import shutil

import pytest

from harness import COMMAND, LIBRARY, run


def test_it_prints_an_absolute_path_also_through_a_link(tmp_path):
    (tmp_path / "link").symlink_to(COMMAND)
    result = run("./link", "library", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, f"{LIBRARY}\n", "")


@pytest.fixture
def copied(tmp_path):
    (tmp_path / "my tools").mkdir()
    return shutil.copy(COMMAND, tmp_path / "my tools")


def test_it_warns_of_a_path_that_ld_preload_would_split(copied, tmp_path):
    library = shutil.copy(LIBRARY, tmp_path / "my tools")
    result = run(copied, "library")
    assert (result.returncode, result.stdout) == (0, f"{library}\n")
    assert "use gputrace run" in result.stderr


def test_it_prints_no_path_if_the_library_is_missing(copied):
    result = run(copied, "library")
    assert (result.returncode, result.stdout) == (2, "")
    assert "cannot find libgputrace.so" in result.stderr
