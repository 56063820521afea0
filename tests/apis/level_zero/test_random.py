"""A random program agrees with its report on every count, byte and tick."""

import json
import re

import pytest

from apis.level_zero.ze_rig import (
    BOTH_LOADERS,
    DRIVER,
    INTEL,
    NEW_LOADER,
    assert_agrees_with_tally,
    ms,
    tally_rows,
    unrefused,
)
from harness import built, row

RANDOM = built("apis/level_zero/random")
VALIDATION = {
    "ZE_ENABLE_VALIDATION_LAYER": 1,
    "ZE_ENABLE_PARAMETER_VALIDATION": 1,
    "GPUTRACE_SUMMARY": 0,
}


def check(trace_unharmed, tmp_path, env, *arguments):
    path = tmp_path / "tally.json"
    result = unrefused(
        trace_unharmed(RANDOM, *arguments, env=INTEL | env | {"ZE_TEST_TALLY": path})
    )
    assert result.returncode == 0, result.stdout
    report, expected = result.report, json.loads(result.stdout)
    tally = assert_agrees_with_tally(report, path)
    assert {each["name"]: each["count"] for each in report["calls"]} == expected.pop("calls")
    assert not any(each["errors"] for each in report["calls"])
    assert expected.items() <= (report["total"]["memory"] | report["total"]["sync"]).items()
    kernel_ticks = sum(each["ticks"] for each in tally_rows(tally, "kernel ").values())
    assert sum(device["busy_ms"] or 0 for device in report["devices"]) == ms(kernel_ticks)
    assert result.gaps <= {"level_zero_prefetch", "untimed_commands"}
    assert not tally.keys() & {"context destroyed with pools", "pool destroyed with events"}
    return result


@BOTH_LOADERS
@pytest.mark.parametrize(("seed", "lag"), [(1, 0), (2, 1), (3, 5), (4, 40), (5, 100000)])
def test_every_count_byte_and_tick(trace_unharmed, tmp_path, loader, seed, lag):
    # Every device's clock wraps early in the run.
    env = loader | {"ZE_TEST_LAG": lag, "ZE_TEST_CLOCK": 2**32 - 50001}
    check(trace_unharmed, tmp_path, env, seed, 3000)


@BOTH_LOADERS
def test_parameter_validation_has_no_complaint(trace_unharmed, tmp_path, loader):
    assert (
        check(trace_unharmed, tmp_path, loader | VALIDATION | {"ZE_TEST_LAG": 5}, 6, 3000).stderr
        == ""
    )


@pytest.mark.vendor
def test_the_events_checker_has_no_complaint(trace_unharmed, tmp_path):
    # It knows nothing of counter-based events, so the program keeps to the other two sorts.
    env = NEW_LOADER | VALIDATION | {"ZEL_ENABLE_EVENTS_CHECKER": 1, "ZE_TEST_LAG": 5}
    assert check(trace_unharmed, tmp_path, env, 7, 1000, 2).stderr == ""


@pytest.mark.vendor
def test_the_leak_checker_finds_no_event_of_ours(trace):
    env = DRIVER | NEW_LOADER | VALIDATION | {"ZEL_ENABLE_BASIC_LEAK_CHECKER": 1}
    result = trace(RANDOM, 8, 500, 3, env=env)
    balances = re.findall(r"zeEvent\w*Destroy = .*", result.stdout + result.stderr)
    assert len(balances) == 2
    assert not any("LEAK" in line for line in balances)


@pytest.mark.vendor
def test_handle_lifetime_validation_has_no_complaint(trace):
    # It refuses every append to an immediate list, traced or not, so this case has a regular one.
    env = DRIVER | NEW_LOADER | VALIDATION | {"ZE_ENABLE_HANDLE_LIFETIME": 1}
    result = trace(built("apis/level_zero/timing"), "reset_after_in_order", env=env)
    assert (result.stderr, result.gaps) == ("", set())
    assert row(result.report["kernels"], name="work")["timed"] == 10
