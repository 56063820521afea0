"""The program gets the driver's answer, the call counts as failed, and the books stay right."""

from apis.cuda.rig import OLD_DRIVER, assert_matches_tally, calls, findings, launches
from harness import built, line_of, row

PROGRAM = built("apis/cuda/bad_input")


def test_failed_init(on_driver):
    traced = on_driver(PROGRAM, "failed_init", env={"TEST_CUDA_INIT_ERROR": 100}, compared=True)
    assert calls(traced.report, "errors") == {"cuInit": 1, "cuDeviceGetCount": 1, "cuMemAlloc": 1}
    assert traced.report["total"]["memory"]["total_allocations"] == 0
    failures = findings(traced.report, "failed_call")
    assert any("CUDA_ERROR_NO_DEVICE" in each["message"] for each in failures)


def test_out_of_memory(on_driver):
    traced = on_driver(PROGRAM, "out_of_memory", compared=True, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
    assert calls(traced.report, "errors") == {"cuMemAlloc": 1}
    finding = row(traced.report["findings"], rule="out_of_memory")
    assert finding["bytes"] == 2 << 30
    assert line_of("apis/cuda/bad_input.c", "// is refused") in [
        each["line"] for each in finding["stack"]
    ]


def test_failed_loads_are_no_compilation_time(on_driver):
    report = on_driver(PROGRAM, "failed_loads", compared=True).report
    assert sum(calls(report, "errors").values()) == 3
    assert report["total"]["execution"]["compilation_time_ms"] == 0


def test_bad_frees(on_driver):
    traced = on_driver(PROGRAM, "bad_frees", compared=True, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
    errors = {"cuMemFree": 4, "cuMemFreeHost": 1, "cuMemHostUnregister": 1}
    assert calls(traced.report, "errors") == errors
    assert row(traced.report["findings"], rule="leak")["bytes"] == 2000


def test_failed_unmap_keeps_every_mapping(on_driver):
    traced = on_driver(PROGRAM, "bad_unmap", compared=True, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
    assert calls(traced.report, "errors") == {"cuMemUnmap": 1}
    assert traced.report["total"]["memory"]["device_memory_used"] == 4096


def test_null_arguments(on_driver):
    traced = on_driver(PROGRAM, "null_arguments", compared=True, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
    assert sum(calls(traced.report, "errors").values()) == 14


def test_answers_and_probes_are_no_failures(on_driver):
    report = on_driver(PROGRAM, "answers").report
    assert calls(report, "errors") == {"cuModuleGetGlobal": 1}
    assert not findings(report, "failed_call")


def test_function_that_an_old_driver_lacks(on_driver):
    assert launches(on_driver(PROGRAM, "missing_function", env=OLD_DRIVER).report) == {"after": 1}


def test_look_up_of_what_an_old_driver_lacks(on_driver):
    command = built("apis/cuda/asks"), "libcuda.so.1", "cuLibraryEnumerateKernels", "cuInit"
    traced = on_driver(*command, env=OLD_DRIVER, compared=True)
    assert traced.stdout == "cuLibraryEnumerateKernels 0 1\ncuInit 1 0\n"
