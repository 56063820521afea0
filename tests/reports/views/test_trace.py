import random
import signal
from collections import Counter

import pytest

from apis.cupti import rig as cupti
from apis.level_zero.ze_rig import DRIVER
from harness import built, gputrace, report_of, row
from reports.views.profiles import BLOCK, EVENT, EVENT_COMMAND, Profile
from reports.views.timeline import Timeline, end_of

SOLVER = built("reports/views/solver")
MIB = 1 << 20
ON = {"GPUTRACE_TIMELINE": "1M"}


def edit_commands(path, change):
    """change(start, length, call_tick) returns the three anew."""
    profile = Profile(path)
    for offset in profile.event_offsets():
        *times, subject, kind, queue = EVENT.unpack_from(profile.bytes, offset)
        if kind == EVENT_COMMAND:
            EVENT.pack_into(profile.bytes, offset, *change(*times), subject, kind, queue)
    profile.save()


def commands_outside_their_waits(timeline):
    """The solver waits after each launch, so a kernel must end before the next clFinish does."""
    waits = [event for event in timeline.slices if event["name"] == "clFinish"]

    def next_wait(call):
        return next(
            each for each in waits if each["tid"] == call["tid"] and each["ts"] > call["ts"]
        )

    return [each for call, each in timeline.arrows if end_of(each) > end_of(next_wait(call))]


def test_every_call_and_command_is_there_on_its_own_track(trace):
    run = trace(SOLVER, 100, env=ON)
    timeline = Timeline(run.directory).check()
    assert timeline.counts("kernel") == {"advect": 100, "diffuse": 100}
    assert timeline.counts("transfer") == {"host_to_device": 200}
    listing = {"clGetPlatformIDs", "clGetDeviceIDs"}
    calls = {each["name"]: each["count"] for each in run.report["calls"]}
    assert timeline.counts("call") == {name: calls[name] for name in calls.keys() - listing}
    for name in ("advect", "diffuse"):
        kernels = timeline.where(name=name, cat="kernel")
        (track,) = {timeline.track_of(kernel) for kernel in kernels}
        assert track.startswith("queue ") and run.report["devices"][0]["name"] in track
        time_ms = float(sum(kernel["dur"] for kernel in kernels)) / 1000
        assert time_ms == pytest.approx(row(run.report["kernels"], name=name)["time_ms"], rel=1e-3)
    assert len({kernel["tid"] for kernel in timeline.where(cat="kernel")}) == 2
    assert (timeline.gaps, timeline.notices) == (set(), "")


def test_arrows_lead_from_each_call_to_its_command(trace):
    timeline = Timeline(trace(SOLVER, 100, env=ON).directory).check()
    arrows = [(timeline.track_of(call), call["name"], end["name"]) for call, end in timeline.arrows]
    assert Counter(arrows) == {
        (thread, *ends): 100
        for thread in ("advect", "diffuse")
        for ends in [("clEnqueueNDRangeKernel", thread), ("clEnqueueWriteBuffer", "host_to_device")]
    }
    assert commands_outside_their_waits(timeline) == []


def test_transfers_carry_their_bytes_and_launches_their_shapes(trace):
    timeline = Timeline(trace(SOLVER, 300, env=ON).directory)  # enough to cross many blocks' ends
    assert [each["args"] for each in timeline.where(cat="transfer")] == [{"bytes": 8192}] * 600
    assert [each["args"] for each in timeline.where(cat="kernel")] == [{"items": "1024x1x1"}] * 600


def test_memory_is_a_counter(trace):
    counters = Timeline(trace(SOLVER, 1, env=ON).directory).where(ph="C", name="opencl memory")
    assert [each["args"]["bytes"] / MIB for each in counters] == [4, 8, 24, 8, 9, 5, 1]


@pytest.mark.parametrize("drift", [-80e-6, 80e-6])
def test_a_drifting_device_clock_is_followed(trace, drift):
    """One run stretched to hours, in which the drift comes to far more than a command takes."""
    (path,) = trace(SOLVER, 100, env=ON).profiles
    profile = Profile(path)
    first_tick, ns_per_tick = profile["start_tick"], profile["ns_per_tick"] * 10_000
    profile["ns_per_tick"] = ns_per_tick
    profile.save()

    def on_device(_start, _length, tick):
        return 2**63 + int((tick - first_tick) * ns_per_tick * (1 + drift)), 1000, tick

    edit_commands(path, on_device)
    timeline = Timeline(path).check()
    delays = [command["ts"] - call["ts"] for call, command in timeline.arrows]
    starts = [command["ts"] for _, command in timeline.arrows]
    assert len(delays) == 400
    assert max(delays) < abs(drift) * float(max(starts) - min(starts)) / 100


def test_commands_that_overlap_get_further_tracks(trace):
    (path,) = trace(SOLVER, 10, env=ON).profiles
    edit_commands(path, lambda start, _length, tick: (start, 10**12, tick))
    timeline = Timeline(path).check()
    assert sum("overlap" in name for name in timeline.track_names.values()) == 2 * 19


def test_commands_tied_to_no_call_are_drawn_with_a_gap(trace):
    (path,) = trace(SOLVER, 10, env=ON).profiles
    edit_commands(path, lambda start, length, _tick: (start, length, 0))
    timeline = Timeline(path).check()
    assert timeline.counts("kernel") == {"advect": 10, "diffuse": 10}
    assert (timeline.arrows, timeline.gaps) == ([], {"timeline_unaligned"})


def test_ranges_hold_their_calls(trace):
    timeline = Timeline(trace(built("apis/nvtx/ranges"), "nesting", env=ON).directory).check()
    assert timeline.counts("range") == {"outer": 1, "inner": 3}
    launches = timeline.where(name="cuLaunchKernel", tid=timeline.where(name="outer")[0]["tid"])
    assert [
        sum(each["ts"] < launch["ts"] < end_of(each) for launch in launches)
        for each in timeline.where(cat="range")
    ] == [2, 2, 2, 7]


def test_ranges_that_need_not_nest_are_off_the_threads_track(trace):
    timeline = Timeline(trace(built("apis/nvtx/ranges"), "domains", env=ON).directory).check()
    assert [each["name"] for each in timeline.where(cat="range", ph="X")] == ["work"]
    for phase in "be":
        names = [each["name"] for each in timeline.where(ph=phase)]
        assert names == ["first:work", "second:work", "first:started"]


def test_a_device_that_gives_dates_is_placed_by_them_if_they_fit(trace):
    (path,) = trace(
        built("reports/views/names"), 0, "_Z4scanPf", env=cupti.variables(**ON)
    ).profiles
    edit_commands(path, lambda _start, length, _tick: (10**9, length, 0))  # in 1970
    assert "timeline_unaligned" in Timeline(path).check().gaps
    started = Profile(path)["start_unix_ns"]
    edit_commands(path, lambda _start, length, tick: (started + 123_000, length, tick))
    timeline = Timeline(path).check()
    assert timeline.where(cat="kernel", name="scan(float*)", ts=123, dur=1)
    assert timeline.gaps == set()


def test_cuda_launches_follow_their_calls_with_their_shapes(trace):
    variables = ON | {"GPUTRACE_DEVICE_TIME": "exact"}
    timeline = Timeline(
        trace(built("reports/views/names"), 0, "scan", env=variables).directory
    ).check()
    ((call, kernel),) = timeline.arrows
    assert (call["name"], kernel["name"]) == ("cuLaunchKernel", "scan")
    assert kernel["args"] == {"grid": "1x1x1", "block": "1x1x1"}


def test_a_failed_call_shows_its_status(trace):
    script = cupti.script("use_device(); driver.cuMemFree_v2(c_void_p(8))")
    timeline = Timeline(trace(*script, env=cupti.variables(**ON)).directory)
    assert [each["args"] for each in timeline.slices if "args" in each] == [{"status": 1}]


def test_level_zero_commands_follow_their_calls(trace):
    timeline = Timeline(
        trace(built("apis/level_zero/timing"), "ten", env=DRIVER | ON).directory
    ).check()
    arrows = Counter((call["name"], command["name"]) for call, command in timeline.arrows)
    assert arrows["zeCommandListAppendLaunchKernel", "work"] == 10


def test_a_full_ring_keeps_the_moments_before_a_kill(trace):
    run = trace(SOLVER, 500, "kill", env={"GPUTRACE_TIMELINE": "64K"}, status=-signal.SIGKILL)
    timeline = Timeline(run.directory).check()
    calls = [event["name"] for event in timeline.slices if event["cat"] == "call"]
    assert calls[-2:] == ["clEnqueueNDRangeKernel", "clFinish"]
    assert timeline.where(cat="kernel", name="last_words")
    assert calls.count("clEnqueueNDRangeKernel") < 500
    assert len(timeline.arrows) >= 0.99 * len(timeline.where(flow_in=True)) > 0
    assert "unfinished" in timeline.where(name="process_name")[0]["args"]["name"]

    made = sum(each["count"] for each in run.report["calls"]) - 2  # the listing calls
    made += 3 * 1000 + 1 + 5  # commands and their bytes; allocations and frees
    kept = len(timeline.slices) + len(timeline.where(ph="C")) + len(timeline.where(cat="transfer"))
    # A thread's oldest event can be the bytes of a command that was lost.
    assert any(f"oldest {made - kept - odd:,} events" in timeline.notices for odd in range(3))
    assert timeline.gaps == {"timeline_dropped"}


def test_processes_share_one_axis(trace):
    run = trace("sh", "-c", f"{SOLVER} 3 && sleep 0.2 && {SOLVER} 5", env=ON)
    timeline = Timeline(run.directory).check()
    first, second = (
        [event for event in timeline.slices if event["pid"] == process["pid"]]
        for process in run.report["processes"]
    )
    assert second[0]["ts"] - end_of(first[-1]) > 200_000
    assert all(call["pid"] == command["pid"] for call, command in timeline.arrows)
    assert len(timeline.arrows) == 4 * (3 + 5)


def test_one_pid_on_two_hosts_is_two_processes(trace, tmp_path):
    (path,) = trace(SOLVER, 3, env=ON).profiles
    other = Profile(path)
    other.path = tmp_path / "other.gputrace"
    other.set_host("far")
    other["start_unix_ns"] += 1000
    other.save()
    timeline = Timeline(path, other.path).check()
    assert sorted(Counter(each["pid"] for each in timeline.where(cat="kernel")).values()) == [6, 6]


def test_without_a_timeline_it_says_how_to_record_one(trace, tmp_path):
    without, with_one = trace(SOLVER, 1), trace(SOLVER, 1, env=ON)
    result = gputrace("report", without.directory, "--format", "trace", "-o", tmp_path / "out")
    assert result.returncode == 2
    assert "GPUTRACE_TIMELINE=on" in result.stderr and "--timeline" in result.stderr
    assert not (tmp_path / "out").exists()
    assert Timeline(without.directory, with_one.directory).check().gaps == {"no_timeline"}


def test_a_ring_cut_in_mid_record_gives_the_rest(trace):
    run = trace(SOLVER, 100, env=ON)
    profile, kernels = Profile(run.profiles[0]), run.report["kernels"]
    del profile.bytes[profile["timeline_offset"] + 4 * BLOCK + 100 :]
    profile.save()
    timeline = Timeline(profile.path).check()
    assert 100 < len(timeline.slices) <= 4 * 127
    assert timeline.gaps == {"timeline_cut"} and "cut short" in timeline.notices
    assert report_of(profile.path)["kernels"] == kernels


def test_a_ring_full_of_noise_still_gives_json(trace):
    (path,) = trace(SOLVER, 100, env={"GPUTRACE_TIMELINE": "64K"}).profiles
    for seed in range(20):
        noise, profile = random.Random(seed), Profile(path)
        for _ in range(300):
            profile.bytes[profile["timeline_offset"] + noise.randrange(65536)] = noise.randrange(
                256
            )
        profile.save()
        timeline = Timeline(path)
        assert all(each["ts"] >= 0 and each["dur"] >= 0 for each in timeline.slices)
        assert timeline.slices and "timeline_unreadable" in timeline.gaps
