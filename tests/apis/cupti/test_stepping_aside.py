"""A program's own profiler gets CUPTI as it would untraced."""

import pytest

from apis.cupti.rig import LAUNCHED, script, timed_kernels, variables, why
from harness import built, row

WAYS = {"subscribing": "cuptiSubscribe", "enabling": "cuptiActivityEnable"}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("release", ["11.8", "12", "13", "unversioned"])
def test_a_linked_profiler_gets_its_own_clock_and_events_go_on(trace_unharmed, release, way):
    program = built(f"apis/cupti/profiler-{release}")
    result = trace_unharmed(program, "after", way, env=variables(**LAUNCHED))
    assert result.stdout == "1 kernels; attributes 0, 250\n"
    assert timed_kernels(result) == {"first": 1, "second": 1}
    assert result.gaps == {"cupti_yielded"}
    assert WAYS[way] in why(result, "cupti_yielded")


@pytest.mark.parametrize(("mode", "started"), [("on", False), ("sampled", False), ("exact", True)])
def test_a_bare_preload_leaves_the_programs_own_cupti_alone(trace, tmp_path, mode, started):
    env = variables(STAND_IN_CUPTI_LOG=tmp_path / "log", GPUTRACE_DEVICE_TIME=mode)
    result = trace(built("apis/cupti/profiler-13"), "after", "subscribing", env=env)
    assert (tmp_path / "log").read_text().count("cuptiSubscribe") == 1 + started
    assert timed_kernels(result) == {"first": 1, "second": 1}
    assert result.gaps == ({"cupti_yielded"} if started else set())


@pytest.mark.parametrize("way", WAYS)
def test_we_never_start_after_a_profiler_that_came_before_cuinit(trace_unharmed, way):
    result = trace_unharmed(
        built("apis/cupti/profiler-13"), "before", way, env=variables(**LAUNCHED)
    )
    assert result.stdout == "2 kernels; attributes 0, 250\n"
    assert timed_kernels(result) == {"first": 1, "second": 1}
    assert result.gaps == {"cupti_busy"}


def test_other_threads_are_held_and_the_device_drains_first(trace, tmp_path):
    program = """
    import threading, time
    def work():
        use_device()
        launch("busy_20us", 5000)
    use_device(); launch("long_50000us")
    threads = [threading.Thread(target=work) for _ in range(2)]
    for thread in threads: thread.start()
    time.sleep(0.005)
    assert subscribe(stand_in()) == 0
    for thread in threads: thread.join()
    wait()
    """
    result = trace(*script(program), env=variables(STAND_IN_CUPTI_LOG=tmp_path / "log"))
    assert "cuptiFinalize" in (tmp_path / "log").read_text()
    assert row(result.report["kernels"], name="long_50000us", time_ms=50)
    busy = row(result.report["kernels"], name="busy_20us", count=10000)
    assert busy["time_ms"] == pytest.approx(200, rel=0.05)
    # On a crowded host, two threads' events on one stream can leave a launch without a time.
    assert result.gaps - {"untimed_commands"} == {"cupti_yielded"}


@pytest.mark.parametrize("function", ["cuptiSubscribe", "cuptiSubscribe_v2"])
@pytest.mark.parametrize("scope", ["RTLD_LOCAL", "RTLD_GLOBAL"])
def test_a_profiler_that_uses_dlsym(trace, tmp_path, function, scope):
    program = f"""
    use_device(); launch("first")
    assert subscribe(ctypes.CDLL("libcupti.so.13", ctypes.{scope}), {function!r}) == 0
    launch("second"); wait()
    """
    result = trace(*script(program), env=variables(STAND_IN_CUPTI_LOG=tmp_path / "log"))
    assert timed_kernels(result) == {"first": 1, "second": 1}
    assert not [each for each in result.report["calls"] if "cupti" in each["name"]]
    calls = (tmp_path / "log").read_text().split()
    assert calls[-4:] == ["cuptiUnsubscribe", "cuptiFinalize", "cuptiSubscribe", "destructor"]


@pytest.mark.parametrize(
    ("before", "finalised"), [("", True), ("stand_in().stand_in_stall()", False)]
)
def test_ours_detaches_for_another_copy_if_the_device_is_idle(trace, tmp_path, before, finalised):
    other = str(built("apis/cupti/12/libcupti.so.12"))
    program = f"use_device()\n{before}\nlaunch(); assert subscribe(ctypes.CDLL({other!r})) == 0"
    result = trace(*script(program), env=variables(STAND_IN_CUPTI_LOG=tmp_path / "log"))
    assert ("cuptiFinalize" in (tmp_path / "log").read_text()) == finalised
    assert result.gaps == {"cupti_yielded"} | (set() if finalised else {"cupti_not_finalised"})


def test_a_tool_that_the_driver_injects_gets_every_record(trace, tmp_path):
    env = variables(
        CUDA_INJECTION64_PATH=built("gpu/librecorder.so"), CUPTI_RECORDING=tmp_path / "records"
    )
    result = trace(*script("use_device(); launch(times=3)"), env=env)
    assert (tmp_path / "records").read_text().count(" kernel 1 0 1000 kernel") == 3
    assert timed_kernels(result) == {"kernel": 3}


def test_using_cupti_alone_is_no_use_of_a_gpu(trace):
    result = trace(*script("assert subscribe(ctypes.CDLL('libcupti.so.13')) == 0"), env=variables())
    assert (result.profiles, result.stderr) == ([], "")


def test_our_exports_do_not_fake_cupti(trace):
    result = trace(*script("print(hasattr(ctypes.CDLL(None), 'cuptiSubscribe'))"), env=variables())
    assert result.stdout == "False\n"
