"""What Intel's driver does with events, as the test driver models it."""

import pytest

from apis.level_zero.ze_rig import INTEL, NEW_LOADER, unrefused
from harness import built, row


@pytest.fixture
def case(trace_unharmed):
    def run_case(name, env):
        result = unrefused(trace_unharmed(built("apis/level_zero/intel"), name, env=INTEL | env))
        assert result.returncode == 0, result.stdout
        return result

    return run_case


@pytest.mark.parametrize(
    ("name", "lag", "count", "timed", "gaps"),
    [
        ("regular_list_waits", 100000, 10, 10, set()),
        ("event_has_an_address", 0, 10, 10, set()),
        ("long_in_order", 40, 200, 200, set()),
        ("context_ends_while_stuck", 0, 10, 4, {"level_zero_list_destroyed", "untimed_commands"}),
        ("runs_again_at_once", 2, 10, 10, set()),
    ],
)
def test_the_program_runs_as_it_does_untraced(case, name, lag, count, timed, gaps):
    result = case(name, {"ZE_TEST_LAG": lag})
    work = row(result.report["kernels"], name="work")
    assert (work["count"], work["timed"], result.gaps) == (count, timed, gaps)


@pytest.mark.vendor
def test_commands_run_while_a_capture_is_paused(case):
    result = case("paused_capture", NEW_LOADER)
    assert result.stdout == "0x7fff0000\n0x7fff0001\n"
    assert row(result.report["kernels"], name="work", count=10, timed=10)
    assert not any(each["errors"] for each in result.report["calls"])


@pytest.mark.vendor
def test_commands_run_after_a_capture_that_ended_in_an_error(case):
    result = case("capture_ends_in_error", NEW_LOADER)
    assert row(result.report["kernels"], name="work", count=10, timed=10)
