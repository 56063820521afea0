"""Replays what `./dev test-gpu` saves: each folder of saved/, and one recorded just now."""

import json

import pytest

from apis.cupti.rig import script, variables
from gpu.runner.cases import recorded_into
from gpu.runner.recording import read_recording, report_total
from harness import ROOT, built, report_of, row, run, trace_into


def saved_with(pattern):
    folders = sorted({path.parent for path in (ROOT / "tests/gpu/saved").glob(f"*/{pattern}")})
    return pytest.mark.parametrize(
        "saved", [None, *folders], ids=["stand-in", *(each.name for each in folders)], indirect=True
    )


@pytest.fixture
def saved(request, tmp_path):
    if request.param:
        return request.param
    folder = tmp_path / "saved"
    result = trace_into(folder, built("gpu/driver"), env=variables())
    (folder / "report.json").write_text(json.dumps(result.report))
    recorder = recorded_into(folder) | {"CUDA_INJECTION64_PATH": built("gpu/librecorder.so")}
    assert run(built("gpu/driver"), env=variables(**recorder)).returncode == 0
    return folder


@saved_with("buffers.cupti")
def test_cuptis_buffers_give_what_nvidias_types_read_in_them(trace, saved):
    recording = read_recording(saved / "buffers.cupti")
    buffers = [
        [(record.raw, record.name if record.what == "kernel" else None) for record in buffer]
        for buffer in recording.buffers
    ]
    program = script("use_device(); allocate(1)\nfor each in eval(input()): add_records(each)")
    env = variables(STAND_IN_CUPTI_VERSION=recording.version)
    report = trace(*program, env=env, input=repr(buffers)).report
    assert report_total(report, "timed") == recording.total("count")
    milliseconds = {what: ns / 1e6 for what, ns in recording.total("ns").items()}
    assert dict(report_total(report, "time_ms")) == pytest.approx(milliseconds)
    names = {name for buffer in buffers for _, name in buffer if name}
    assert len(report["kernels"]) == len(names) > 0


@saved_with("report.json")
def test_profiles_still_give_the_figures_that_they_gave(saved):
    then, now = json.loads((saved / "report.json").read_text()), report_of(saved)
    for summary, figures in then["total"].items():
        assert {key: now["total"][summary][key] for key in figures} == pytest.approx(figures)


def test_a_loader_without_workers_on_an_h100_gets_the_advice_for_it():
    """ResNet-18 in PyTorch, which makes hundreds of launches for each slow batch."""
    finding = report_of(ROOT / "tests/gpu/saved/slow-loader")["findings"][0]
    assert (finding["rule"], finding["severity"]) == ("idle_device", "warning")
    assert "num_workers" in finding["advice"]


def test_warming_up_on_an_h100_is_no_idle_device():
    findings = report_of(ROOT / "tests/gpu/saved/tensors-leak")["findings"]
    assert row(findings, severity="error")["rule"] == "leak"
    assert "idle_device" not in [each["rule"] for each in findings]
