import pytest

from harness import built, trace_into
from reports.basics.profile_file import ProfileFile


@pytest.fixture(scope="session")
def workload(tmp_path_factory):
    """One finished run of the workload, which tests must leave as it is."""
    return trace_into(tmp_path_factory.mktemp("workload"), built("reports/basics/workload"))


@pytest.fixture
def edited(workload):
    """A copy of that run's profile, to change and save."""
    return ProfileFile(workload.profiles[0])
