import functools

import pytest

from harness import built, gputrace, trace_into


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    """workload(launches, mebibytes, ending) is the directory of such a run's profile."""

    @functools.cache
    def directory(launches=90, mebibytes=2, ending="", program="workload"):
        path = tmp_path_factory.mktemp("run")
        return trace_into(
            path, built(f"command/gate/{program}"), launches, mebibytes, ending
        ).directory

    return directory


@pytest.fixture
def saved(workload, tmp_path):
    """The default run's report, saved as JSON."""
    path = tmp_path / "baseline.json"
    assert gputrace("report", workload(), "--format", "json", "-o", path).returncode == 0
    return path
