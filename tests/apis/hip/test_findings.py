"""The planted faults of tests/reports/findings, on AMD's real runtime."""

import signal

import pytest

from harness import line_of, row
from reports.findings.faults import FAULTS
from reports.findings.test_planted import own_line, planted_line, rules_of

pytestmark = [
    pytest.mark.timed,
    pytest.mark.vendor,
    pytest.mark.unsanitized,
    pytest.mark.parametrize("runtime", ["6.3"], indirect=True),
]
NAMES = [name for name, fault in FAULTS.items() if len(fault.apis) == 3]
NAMES += ["pageable_copy", "stray_context"]


@pytest.fixture
def planted(trace, runtime, code_object):
    def traced(name, *words, launcher=(), **options):
        header = '-DAPI_HEADER="tests/reports/findings/hip.h"'
        env = {"TEST_HIP_CODE": code_object} | (FAULTS[name].env if name in FAULTS else {})
        program = runtime.host_program("reports/findings/planted.c", header)
        return trace(*launcher, program, name, *words, env=env, **options)

    return traced


@pytest.mark.parametrize("name", NAMES)
def test_the_fault_is_named_on_its_line_and_its_twin_is_not(planted, name):
    fault = FAULTS[name]
    finding = row(planted(name).report["findings"], rule=fault.rule)
    assert {key: finding[key] for key in fault.says} == fault.says
    assert own_line(finding) == planted_line(f"fault: {fault.marker or name}")
    assert fault.rule not in rules_of(planted(name, "mended"))


@pytest.mark.parametrize(("twin", "counts"), [("", [2]), ("mended", [])])
def test_ranks_that_share_a_gpu(planted, twin, counts):
    ranks = "sh", "-c", 'for rank in 0 1; do RANK=$rank WORLD_SIZE=2 "$0" "$@"; done'
    findings = planted("shared_gpu", twin, launcher=ranks).report["findings"]
    assert [each["count"] for each in findings if each["rule"] == "placement"] == counts


def test_a_hang_names_the_kernel(planted):
    finding = row(planted("hang", status=-signal.SIGALRM).report["findings"], rule="hang")
    assert own_line(finding) == planted_line("fault: hang")
    assert "The kernel work" in finding["message"]


@pytest.fixture
def compiles(trace, runtime):
    program = runtime.host_program(
        "apis/hip/compiles.cpp", runtime.library.with_name("libhiprtc.so.6")
    )
    return lambda how: trace(program, how, env={"ROCM_PATH": runtime.library.parent.parent})


@pytest.mark.parametrize(("how", "counts"), [("same", [1]), ("numbers", [6]), ("templates", [])])
def test_hiprtc_builds_that_could_be_one(compiles, how, counts):
    traced = compiles(how)
    assert set(traced.stdout.split()) == {"0"}
    findings = [each for each in traced.report["findings"] if each["rule"] == "recompilation"]
    assert [each["count"] for each in findings] == counts
    line = row(traced.report["lines"], name="hiprtcCompileProgram", kind="compile")
    assert line["stack"][0]["line"] == line_of("apis/hip/compiles.cpp", "// the build")


def test_a_failed_hiprtc_build_shows_its_log(compiles):
    message = row(compiles("broken").report["findings"], rule="failed_call")["message"]
    assert "HIPRTC_ERROR_COMPILATION" in message
    assert "undeclared" in message
