"""One SYCL binary on Intel's CPU runtime, both Level Zero adapters, and Intel's GPU driver."""

import fcntl
import re

import pytest

from apis.level_zero.ze_rig import DRIVER, assert_agrees_with_tally, unrefused
from harness import CACHE, ROOT, built, line_of, row, run

pytestmark = pytest.mark.vendor

SYCL = CACHE / "sycl"
COUNT = 2 << 20
BYTES = 4 * COUNT
LAUNCHES = {"add_one": 20, "scale": 1}
TRANSFERS = dict.fromkeys(("host_to_device", "device_to_host", "fill"), (1, BYTES))

ON_CPU = {"OCL_ICD_VENDORS": SYCL / "etc/OpenCL/vendors", "ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}
ON_LEVEL_ZERO = {"ONEAPI_DEVICE_SELECTOR": "level_zero:0"}
ADAPTERS = {
    "batched": {"SYCL_UR_USE_LEVEL_ZERO_V2": 0, "UR_L0_USE_IMMEDIATE_COMMANDLISTS": 0},
    "immediate": {"SYCL_UR_USE_LEVEL_ZERO_V2": 0, "UR_L0_USE_IMMEDIATE_COMMANDLISTS": 1},
    "v2": {"SYCL_UR_USE_LEVEL_ZERO_V2": 1},
}


@pytest.fixture(scope="session")
def program():
    """Compiled once for all workers, and again only when its source changes."""
    source, binary = ROOT / "tests/apis/sycl/usm.cpp", built("apis/sycl/usm")
    binary.parent.mkdir(exist_ok=True)
    with binary.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not binary.exists() or binary.stat().st_mtime < source.stat().st_mtime:
            # The compiler of Debian 12's GPU driver crashes on kernels with -g, and with -O2.
            flags = ["-fsycl", "-O1", "-g", "-Xarch_device", "-g0", f"-Wl,-rpath,{SYCL}/lib"]
            result = run(SYCL / "bin/icpx", *flags, source, "-o", binary, timeout=600)
            assert result.returncode == 0, result.stderr
    return binary


def assert_the_programs_work(report):
    assert {each["name"]: each["count"] for each in report["kernels"]} == LAUNCHES
    assert {
        each["direction"]: (each["count"], each["bytes"]) for each in report["transfers"]
    } == TRANSFERS
    for kind in ("device", "host", "shared"):
        site = row(report["allocations"], kind=kind, bytes=BYTES)
        assert (site["count"], site["live_count"]) == (1, 0)
        first = site["stack"][0]
        assert (first["function"], first["line"]) == (
            "compute",
            line_of("apis/sycl/usm.cpp", f"// {kind}"),
        )


def leaks(report):
    return [
        each for each in report["findings"] if each["rule"] == "leak" and each["severity"] != "note"
    ]


@pytest.mark.parametrize("mode", ["plain", "in_order", "profiling"])
def test_really_executed_through_opencl(trace, program, mode):
    result = trace(program, mode, env=ON_CPU)
    assert result.stdout == f"{COUNT + 19} {3 * (COUNT + 19)}\n"
    report = result.report
    assert_the_programs_work(report)
    for work in report["kernels"] + report["transfers"]:
        assert work["timed"] == work["count"]
        assert 0 < work["time_ms"] < report["processes"][0]["wall_time_ms"]
    assert report["total"]["memory"]["usm_allocations"] == 5
    leak = row(report["findings"], rule="leak")
    assert (leak["bytes"], leak["stack"][0]["line"]) == (
        12 << 20,
        line_of("apis/sycl/usm.cpp", "// planted leak"),
    )
    assert result.gaps == set()


@pytest.mark.parametrize("adapter", ADAPTERS)
@pytest.mark.parametrize(("mode", "lag"), [("plain", 5), ("in_order", 5), ("profiling", 0)])
def test_level_zero_matches_the_drivers_tally(
    trace_unharmed, program, tmp_path, adapter, mode, lag
):
    tally = tmp_path / "tally.json"
    env = DRIVER | ON_LEVEL_ZERO | ADAPTERS[adapter] | {"ZE_TEST_LAG": lag, "ZE_TEST_TALLY": tally}
    result = unrefused(trace_unharmed(program, mode, env=env))
    assert (result.returncode, result.stdout) == (0, f"{COUNT - 1} 0\n")
    assert_the_programs_work(result.report)
    assert "failed_call" not in {each["rule"] for each in result.report["findings"]}
    assert row(result.report["findings"], rule="leak")["bytes"] == 12 << 20
    if (adapter, mode) == ("v2", "profiling"):
        # It signals each event again before any wait, and until one the event cannot be read.
        assert result.gaps == {"level_zero_event_reused", "untimed_commands"}
        return
    assert_agrees_with_tally(result.report, tally, lambda name: re.sub(r"^_ZTS\d+", "", name))
    assert result.gaps == set()


@pytest.mark.parametrize("adapter", ["batched", "v2"])
def test_what_sycls_pools_keep_is_no_leak(trace, program, adapter):
    report = trace(program, "immortal", env=DRIVER | ON_LEVEL_ZERO | ADAPTERS[adapter]).report
    assert report["total"]["memory"]["device_memory_used"] > 0
    assert leaks(report) == []


# The v2 adapter cannot start here even untraced: without hardware, nothing can be made resident.
@pytest.mark.parametrize("adapter", ["batched", "immediate"])
def test_intels_driver_accepts_our_events(trace_unharmed, program, adapter):
    (driver,) = CACHE.glob("intel-driver/usr/lib/*/libze_intel_gpu.so.1")
    no_hardware = {
        "ZE_ENABLE_ALT_DRIVERS": driver,
        "NEOReadDebugKeys": 1,
        "SetCommandStreamReceiver": 1,
        "ProductFamilyOverride": "tgllp",
    }
    result = trace_unharmed(program, env=no_hardware | ON_LEVEL_ZERO | ADAPTERS[adapter])
    assert result.returncode == 0, result.stderr
    assert_the_programs_work(result.report)
    assert row(result.report["devices"], api="level_zero")["name"].startswith("Intel")
    # Nothing runs, so no timestamp comes; but no event of ours was refused.
    assert result.gaps - {"unfinished_commands"} == {"level_zero_no_timestamp", "untimed_commands"}
    assert {each["bytes"] for each in leaks(result.report)} <= {12 << 20}
