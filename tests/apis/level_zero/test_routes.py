"""How programs reach the loader, and what they see when it or the driver is lacking."""

import re
from pathlib import Path

import pytest

from apis.level_zero.ze_rig import BOTH_LOADERS, DRIVER, ms
from harness import CACHE, LIBRARY, built, row, run

BY_DLSYM = built("apis/level_zero/by_dlsym")


def test_exports_fake_no_api(trace_unharmed):
    result = trace_unharmed(BY_DLSYM, "absent")
    assert result.stdout.startswith("zeInit 0 1\n")
    assert (result.profiles, result.stderr) == ([], "")


@BOTH_LOADERS
def test_listing_devices_leaves_nothing(trace_unharmed, loader):
    result = trace_unharmed(BY_DLSYM, "list", env=DRIVER | loader)
    assert (result.returncode, result.profiles, result.stderr) == (0, [], "")


@BOTH_LOADERS
def test_a_loader_opened_privately_and_closed_with_work_pending(trace_unharmed, loader):
    result = trace_unharmed(BY_DLSYM, "allocate", env=DRIVER | loader)
    assert "zexCounterBasedEventCreate2 1" not in result.stdout  # the loader lacks it
    assert result.report["total"]["memory"]["device_memory_used"] == 4096
    assert row(result.report["transfers"], direction="fill")["time_ms"] == ms(14)


@BOTH_LOADERS
def test_handles_wrapped_by_the_loader(trace_unharmed, loader):
    env = {"ZE_ENABLE_LOADER_INTERCEPT": 1, "ZE_ENABLE_LOADER_DRIVER_DDI_PATH": 0}
    result = trace_unharmed(built("apis/level_zero/timing"), "ten", env=DRIVER | loader | env)
    assert row(result.report["kernels"], name="work")["time_ms"] == ms(1250)


@BOTH_LOADERS
@pytest.mark.parametrize(
    "env", [{"ZE_ENABLE_ALT_DRIVERS": "/no/such/driver.so"}, DRIVER | {"ZE_TEST_FAULT": "init"}]
)
def test_no_driver_or_a_failed_init(trace_unharmed, loader, env):
    result = trace_unharmed(built("apis/level_zero/timing"), "ten", env=env | loader)
    assert result.stdout == "zeInit(0): 0x78000001\n"
    message = row(result.report["findings"], rule="failed_call")["message"]
    assert "zeInit" in message
    assert "ZE_RESULT_ERROR_UNINITIALIZED" in message


def test_a_function_that_the_loader_lacks(trace_unharmed):
    result = trace_unharmed(BY_DLSYM, built("apis/level_zero/libze_bare_loader.so"))
    assert "lacking: 0x78000003" in result.stderr
    assert "level_zero_missing_function" in result.gaps


def core_functions(library):
    return set(re.findall(r" T (ze[A-Z]\w+)", run("nm", "-D", library).stdout))


@pytest.mark.parametrize("new", [False, pytest.param(True, marks=pytest.mark.vendor)])
def test_every_core_function_of_the_loader_is_wrapped(new):
    system = Path(run("cc", "-print-file-name=libze_loader.so.1").stdout.strip())
    offered = core_functions(CACHE / "level-zero/lib/libze_loader.so.1" if new else system)
    assert len(offered) > 140
    missing = offered - core_functions(LIBRARY)
    assert {name for name in missing if not re.match(r"zeGet\w+Table|zeLoader", name)} == set()
