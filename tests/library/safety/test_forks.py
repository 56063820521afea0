import pytest

from harness import report_of
from library.safety.apis import ON_NETWORK, OPENCL, jobs_in


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["mapped", "snapshots"])
def test_children_neither_repeat_nor_damage_their_parents_counts(trace, api, env):
    traced = trace(api.program, "forks_children", env=api.env | env)
    parent, *children = sorted(
        traced.report["processes"], key=lambda each: -each["memory"]["kernel_submissions"]
    )
    assert (parent["memory"]["kernel_submissions"], parent["memory"]["total_allocations"]) == (4, 1)
    # The child that used no GPU has no profile.
    assert sorted(child["state"] for child in children) == ["exited", "unfinished"]
    assert traced.stderr.count("gputrace report") == 2
    if not env:
        assert [jobs_in(child) for child in children] == [1, 1]


@pytest.mark.unsanitized
def test_forks_while_other_threads_hold_our_locks(trace):
    traced = trace(OPENCL.program, "forks_while_threads_work", env=OPENCL.env, timeout=60)
    assert [each["memory"]["device_memory_used"] for each in traced.report["processes"]].count(
        1000
    ) == 40


@pytest.mark.parametrize("env", [{}, ON_NETWORK], ids=["mapped", "snapshots"])
def test_a_child_does_not_keep_its_dead_parent_running(tmp_path, env):
    with OPENCL.start(tmp_path, "leaves_a_child_behind", env=env) as parent:
        parent.wait()
        assert [each["state"] for each in report_of(tmp_path)["processes"]] == ["unfinished"]


def test_64_processes_share_a_directory(trace, api):
    traced = trace(api.program, "forks_64_at_once", env=api.env)
    assert (len(traced.profiles), jobs_in(traced.report["total"])) == (64, 64)
    assert len(list(traced.directory.iterdir())) == 64


@pytest.mark.unsanitized
def test_children_made_without_fork_handlers_have_profiles_of_their_own(trace, api):
    traced = trace(api.program, "forks_without_handlers", env=api.env, timeout=30)
    assert [jobs_in(each) for each in traced.report["processes"]] == [1] * 4
    assert traced.stderr.count("gputrace report") == 3
