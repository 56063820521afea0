"""HIP programs on AMD's real runtimes."""

import json
import re
import sys
from collections import Counter

import pytest

from apis.hip.rig import EXACT, books_of
from harness import CACHE, LIBRARY, PRELOAD, ROOT, gputrace, line_of, row, run

pytestmark = [pytest.mark.vendor, pytest.mark.unsanitized, pytest.mark.timed]


def tally_in(path, field):
    """By kernel, without those by which the runtime itself copies and fills."""
    tally = Counter()
    for each in json.loads(path.read_text()):
        if not each["name"].startswith("__amd_rocclr"):
            tally[each["name"]] += each[field]
    return tally


@pytest.mark.parametrize(("seed", "mode"), [(1, "exact"), (3, "on"), (5, "off")])
def test_a_random_program_agrees_with_its_books(trace, runtime, code_object, seed, mode):
    env = {"GPUTRACE_DEVICE_TIME": mode}
    traced = trace(runtime.program("random"), seed, 400, code_object, env=env)
    assert books_of(traced.report) == json.loads(traced.stdout)
    assert not {gap for gap in traced.gaps if re.match("hip|timing|graph_contents", gap)}
    assert [device["name"] for device in traced.report["devices"]] == ["Pretend Vega"] * 2


def test_kernel_time_is_what_the_driver_took(trace, runtime, code_object, tmp_path):
    tally = tmp_path / "tally"
    env = EXACT | {"TEST_HSA_TALLY": tally}
    kernels = trace(runtime.program("random"), 2, 600, code_object, env=env).report["kernels"]
    assert sum(each["count"] for each in kernels) == sum(tally_in(tally, "count").values())
    took = sum(tally_in(tally, "time_ms").values())
    assert sum(each["time_ms"] for each in kernels) == pytest.approx(took, rel=0.05)
    loaded = row(kernels, name="loaded_1500us")
    assert loaded["median_ms"] == pytest.approx(1.5, rel=0.05)
    assert {(*each["grid"], *each["block"]) for each in loaded["variants"]} == {(4, 1, 1, 64, 1, 1)}


@pytest.mark.parametrize("flags", [(), ("-fgpu-default-stream=per-thread",)])
def test_threads_on_their_own_streams(unharmed, flags):
    report = unharmed("threads", flags=flags).report
    assert row(report["kernels"], name="short_kernel()")["count"] == 1001
    assert row(report["calls"], name="hipLaunchKernel")["count"] == 1001


def test_memory_goes_to_the_current_device(unharmed):
    assert [each["peak_bytes"] for each in unharmed("switches_devices").report["devices"]] == [
        301,
        20,
    ]


def test_time_goes_to_the_call_that_started_a_stream_or_waited(trace, runtime):
    traced = trace(runtime.program("scenarios"), "starts_and_fills", env=EXACT)
    assert row(traced.report["calls"], name="hipLaunchKernel")["time_ms"] > float(traced.stdout) / 4
    line = line_of("apis/hip/scenarios.hip", "// behind a kernel")
    (fill,) = (each for each in traced.report["lines"] if each["stack"][0]["line"] == line)
    assert fill["waiting_ms"] > 100


def test_launches_with_events_and_by_pointer(unharmed):
    variants = row(unharmed("launches_in_other_ways").report["kernels"], count=2)["variants"]
    assert {(each["grid"][0], each["block"][0]) for each in variants} == {(3, 64), (5, 128)}


@pytest.mark.parametrize("runtime", ["6.3"], indirect=True)
@pytest.mark.parametrize("env", [{"HIP_LAUNCH_BLOCKING": 1}, {"AMD_SERIALIZE_KERNEL": 3}])
def test_kernels_that_run_inside_their_launch_are_timed(trace, runtime, env):
    report = trace(runtime.program("scenarios"), "ending", "return", env=EXACT | env).report
    assert row(report["kernels"], name="long_20000us()")["median_ms"] > 18


def test_look_ups_are_counted_and_find_nothing_new(unharmed, runtime):
    traced = unharmed("look_ups")
    has_get_proc_address = runtime.version != "5.2"
    assert traced.stdout == f"{has_get_proc_address:d} 0\n"
    assert traced.report["total"]["memory"]["total_allocations"] == 1 + has_get_proc_address


def test_stream_ordered_memory(unharmed):
    memory = unharmed("pooled").report["total"]["memory"]
    assert (memory["bytes_allocated"], memory["bytes_deallocated"]) == (4096, 4096)


def test_stacks_start_at_the_users_line_and_advice_is_in_hips_words(unharmed):
    report = unharmed("wasteful").report
    for name, marker in ("hipMalloc", "// never freed"), ("hipLaunchKernel", "// the launch"):
        line = line_of("apis/hip/scenarios.hip", marker)
        assert row(report["lines"], name=name)["stack"][0]["line"] == line
    assert any("hipFree" in finding["advice"] for finding in report["findings"])


def test_devices(runtime, tmp_path):
    (tmp_path / "libamdhip64.so").symlink_to(runtime.library)
    path = f"{tmp_path}:{runtime.library.parent}" if runtime.version != "5.2" else tmp_path
    result = gputrace(
        "devices", "--format", "json", env={"LD_PRELOAD": runtime.driver, "LD_LIBRARY_PATH": path}
    )
    device = row(json.loads(result.stdout)["devices"], api="hip", device_id=1)
    assert (device["name"], device["warp_size"]) == ("Pretend Vega", 64)
    assert device["total_global_memory"] == 8 << 30


def test_each_function_of_the_runtime_is_wrapped_under_its_version(runtime):
    def exports(library):
        listing = run("nm", "-D", "--defined-only", library).stdout
        return set(re.findall(r" T (hip[A-Z]\w+)@+(hip_[\d.]+)", listing))

    left_out = (
        r"hip(\w+Name|\w+NameRef\w*|GetErrorString|CreateChannelDesc|GetStreamDeviceId|\w+Callback)"
    )
    missing = exports(runtime.library) - exports(LIBRARY)
    assert len(exports(runtime.library)) > 350
    assert [name for name, _ in missing if not re.fullmatch(left_out, name)] == []


@pytest.mark.parametrize("runtime", ["6.3"], indirect=True)
def test_tinygrad(trace, runtime, tmp_path):
    tally = tmp_path / "tally"
    env = {"PYTHONPATH": CACHE / "tinygrad", "HIP": 1, "XDG_CACHE_HOME": tmp_path}
    env["LD_PRELOAD"] = f"{PRELOAD} {runtime.driver}"
    env |= {"ROCM_PATH": runtime.library.parent.parent, "TEST_HSA_TALLY": tally}
    program = ROOT / "tests/apis/hip/tinygrad_program.py"
    traced = trace(sys.executable, program, env=env)
    assert traced.stdout == "32\n"
    counts = {each["name"]: each["count"] for each in traced.report["kernels"]}
    assert counts == tally_in(tally, "count")
    assert sum(counts.values()) >= 6
    places = {
        (frame["file"], frame["line"]) for each in traced.report["lines"] for frame in each["stack"]
    }
    assert (str(program), line_of("apis/hip/tinygrad_program.py", "relu")) in places


@pytest.mark.parametrize(
    ("runtime", "version"), [("5.2", "ROCTX_4.1"), ("6.3", "")], indirect=["runtime"]
)
@pytest.mark.parametrize("route", ["linked", "dlsym"])
def test_ranges_are_recorded_and_still_reach_roctx(trace_unharmed, runtime, folder, version, route):
    library, versions = folder / f"libroctx{version}.so", folder / f"roctx{version}.map"
    versions.write_text(version + " { global: roctx*; };")
    flags = ["-shared", "-fPIC", f"-Wl,--version-script,{versions}"]
    assert run("cc", *flags, ROOT / "tests/drivers/roctx/roctx.c", "-o", library).returncode == 0
    program = runtime.program("ranges", sources=["-Wl,--no-as-needed", library])
    traced = trace_unharmed(program, *([library] if route == "dlsym" else []), env=EXACT)
    assert "stop 41" in traced.stdout
    assert not [each for each in traced.report["calls"] if "roctx" in each["name"]]
    assert row(traced.report["ranges"], name="step", count=3)["kernel_submissions"] == 6
    assert row(traced.report["ranges"], name="epoch", count=1)["kernel_submissions"] == 6


def test_graphs_built_by_hand(unharmed):
    traced = unharmed("built_graph")
    assert row(traced.report["kernels"], name="short_kernel()")["count"] == 2
    assert row(traced.report["transfers"], direction="host_to_device")["bytes"] == 100 + 100
    assert "graph_contents" not in traced.gaps
