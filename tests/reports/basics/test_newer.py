"""A profile from a later release opens, and says what this one cannot read."""

import pytest

from harness import report_of
from reports.basics.profile_file import ALLOCATIONS


def unknown_record(profile):
    profile.add(1000, b"")


def unknown_feature(profile):
    profile.set(features=profile["features"] | 1 << 31)


def unknown_command(profile):
    for offset in profile.work_of("smooth"):
        profile.write(offset + 20, "I", 99)


def unknown_memory(profile):
    profile.write(profile.records(ALLOCATIONS)[0] + 24, "I", 99)


@pytest.mark.parametrize("edit", [unknown_record, unknown_feature, unknown_command, unknown_memory])
def test_what_is_not_known_is_a_gap(edited, tmp_path, edit):
    edit(edited)
    report = report_of(edited.save(tmp_path / "a.gputrace"))
    assert [gap["code"] for gap in report["gaps"]] == ["newer_profile"]
    assert "single_qubit_gate" in [kernel["name"] for kernel in report["kernels"]]
