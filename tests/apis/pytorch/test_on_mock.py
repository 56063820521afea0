"""The hooks and the books, on a mock of the few functions of PyTorch that they need."""

import json
import re
import signal
import sys

import pytest

from apis.cuda.rig import DRIVER, findings
from harness import ROOT, built, line_of, row

pytestmark = pytest.mark.timed

SCRIPT = "apis/pytorch/programs/on_mock.py"


@pytest.fixture
def on_mock(trace, trace_unharmed):
    def traced(scenario, variant="known", env=None, **options):
        env = {"LD_LIBRARY_PATH": DRIVER, "GPUTRACE_DEVICE_TIME": "exact"} | (env or {})
        library = built(f"apis/pytorch/{variant}/libframework.so")
        command = (sys.executable, ROOT / "tests" / SCRIPT, library, scenario)
        return (trace if options else trace_unharmed)(*command, env=env, **options)

    return traced


def script_lines(each):
    return [frame["line"] for frame in each["stack"] if (frame["file"] or "").endswith(SCRIPT)]


def test_the_books_equal_the_programs_own(on_mock):
    result = on_mock("at_random")
    books = json.loads(result.stdout.rpartition(" ")[0])
    assert row(result.report["pools"], pool="pytorch", device=0, **books)
    tensors = row(result.report["pooled"], operator="aten::add", count=books["allocations"])
    assert tensors["bytes_at_peak"] == books["peak_bytes"]
    assert result.report["total"]["memory"]["total_allocations"] == 1
    assert row(result.report["kernels"], operator="aten::add")
    assert result.report["steps"] is None


def test_threads_share_a_pool(on_mock):
    pool = row(on_mock("threads").report["pools"], allocations=2000, live_bytes=0)
    assert 8 <= pool["peak_bytes"] <= 32


def test_a_rare_callers_leak_has_its_line_after_a_kill(on_mock):
    report = on_mock("rare_leak", status=-signal.SIGKILL).report
    lines = [line_of(SCRIPT, "# in the helper"), line_of(SCRIPT, "# the rare caller")]
    assert script_lines(row(report["pooled"], count=10, live_count=10))[:2] == lines
    assert script_lines(row(report["lines"], kind="launch", count=10))[:2] == lines
    assert [script_lines(each)[:2] for each in findings(report, "leak") if each["count"] == 10] == [
        lines
    ]


def test_the_backward_pass_belongs_to_the_forward_line_and_the_callers_ranges(on_mock):
    report = on_mock("train").report
    launches = row(report["lines"], kind="launch", operator="AddBackward0", count=10)
    assert script_lines(launches)[0] == line_of(SCRIPT, "# the forward line")
    backward = row(report["ranges"], name="backward", count=10, kernel_submissions=10)
    # A launch during which its thread was preempted has no time, and a range does not estimate it.
    (kernel,) = report["kernels"]
    untimed_ms = (kernel["count"] - kernel["timed"]) * kernel["max_ms"] + 1e-6
    assert backward["device_ms"] == pytest.approx(launches["device_ms"], abs=untimed_ms)
    step = row(report["ranges"], name="step", count=10, kernel_submissions=20)
    assert step["device_ms"] == pytest.approx(kernel["time_ms"], abs=untimed_ms)


def test_optimizers_after_one_backward_pass_share_a_step(on_mock):
    steps = on_mock("train").report["steps"]
    assert row([steps], count=10, kernel_submissions=2, allocations=1, bytes_kept=512)
    assert 0.2 <= steps["median_ms"] <= steps["p95_ms"]


@pytest.mark.unsanitized  # a sanitizer does not hand a freed node's address out again
def test_kept_losses_matter_only_with_their_graphs(on_mock):
    def advice(scenario):
        leaks = findings(on_mock(scenario).report, "leak")
        return [each["advice"] for each in leaks if each["severity"] != "note"]

    assert advice("train") == []
    assert ["detach()" in each for each in advice("keep_loss")] == [True]


def test_a_refusal_that_the_program_gets_over_is_a_note(on_mock):
    note = row(on_mock("recover").report["findings"], rule="out_of_memory", severity="note")
    assert note["bytes"] == 200 << 20


def test_a_changed_function_is_left_alone(on_mock):
    result = on_mock("at_random", variant="changed")
    assert result.report["pools"] == []
    assert "tensors are not" in row(result.report["gaps"], code="pytorch_unsupported")["why"]
    assert result.report["total"]["memory"]["total_allocations"] == 1


def test_the_switch_turns_it_all_off(on_mock):
    report = on_mock("train", env={"GPUTRACE_POOLS": "off"}).report
    assert (report["pools"], report["pooled"], report["ranges"]) == ([], [], [])
    assert report["steps"] is None
    assert {each["operator"] for each in report["lines"]} == {None}


def test_steps_need_no_ranges(on_mock):
    report = on_mock("train", env={"GPUTRACE_RANGES": "off"}).report
    assert (report["ranges"], report["steps"]["count"]) == ([], 10)


def test_a_run_on_the_cpu_leaves_nothing(on_mock):
    result = on_mock("cpu_only")
    assert (result.returncode, result.stderr, result.profiles) == (0, "", [])


def test_no_look_up_finds_pytorch_where_it_is_not(trace):
    names = re.findall(r'"(_ZN\w+)"', (ROOT / "hooks/pytorch/symbols.h").read_text())
    assert len(names) > 5
    probe = "import ctypes, sys; print([n for n in sys.argv[1:] if hasattr(ctypes.CDLL(None), n)])"
    assert trace(sys.executable, "-c", probe, *names, "urUSMFree").stdout == "[]\n"
