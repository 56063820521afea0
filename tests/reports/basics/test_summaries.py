"""The figures of one process and of several, against what workload.c does."""

import json

import jsonschema
import pytest
from pytest import approx

from harness import ROOT, built, gputrace, report_of, row

MIB = 1 << 20
WORKLOAD = built("reports/basics/workload")


def fields(summaries):
    return summaries["memory"] | summaries["execution"] | summaries["sync"]


def test_counts_and_bytes_are_exact(workload):
    expected = {
        "total_allocations": 8,
        "bytes_allocated": MIB + 4096 + 900,
        "total_deallocations": 7,
        "bytes_deallocated": MIB + 900,
        "device_memory_used": 0,
        "host_memory_used": 4096,
        "shared_memory_used": 0,
        "peak_memory_usage": MIB + 4096,
        "usm_allocations": 0,
        "queue_operations": 9,
        "kernel_submissions": 5,
        "memory_transfers": 2,
        "total_kernel_executions": 5,
        "graph_launches": 0,
        "gpu_memory_usage": MIB,
        "gate_operations": 3,
        "state_vector_operations": 0,
        "cpu_fallback_count": 5,
        "host_waits": 2,
        "barrier_waits": 3,
        "event_signals": 1,
        "cross_gpu_transfers": 0,
        "total_bytes_transferred": MIB + MIB // 2,
    }
    report = workload.report
    total = fields(report["total"])
    assert {key: value for key, value in total.items() if isinstance(value, int)} == expected
    assert fields(report["processes"][0]) == total
    assert report["apis"] == {"opencl": report["total"]}
    assert {k["name"]: k["count"] for k in report["kernels"]} == {
        "single_qubit_gate": 3,
        "smooth": 2,
    }
    assert row(report["calls"], name="clEnqueueReadBuffer", errors=1)["count"] == 2
    assert row(report["transfers"], direction="fill")["bytes"] == 64
    assert report["gaps"] == []


def test_times_follow_from_the_tables(workload):
    report = workload.report
    total = fields(report["total"])
    calls = {call["name"]: call["time_ms"] for call in report["calls"]}
    kernels = sum(kernel["time_ms"] for kernel in report["kernels"])
    copies = sum(each["time_ms"] for each in report["transfers"] if each["direction"] != "fill")
    (device,) = report["devices"]
    bandwidth = 1.5 * MIB / (copies / 1e3) / 1e9
    expected = {
        "average_allocation_time_ms": calls["clCreateBuffer"] / 8,
        "total_execution_time_ms": kernels,
        "avg_kernel_time_ms": kernels / 5,
        "kernel_executions_per_second": 5 / (kernels / 1e3),
        "memory_transfer_time_ms": copies,
        "total_transfer_time_ms": copies,
        "memory_bandwidth_gb_s": bandwidth,
        "average_bandwidth_gbs": bandwidth,
        "gpu_utilization": 100 * device["busy_ms"] / device["span_ms"],
        "gpu_efficiency": device["busy_ms"] / device["span_ms"],
        "host_wait_time_ms": calls["clFinish"] + calls["clWaitForEvents"],
    }
    assert {key: total[key] for key in expected} == approx(expected)
    assert 0 < total["blocking_copy_time_ms"] <= calls["clEnqueueReadBuffer"]
    parts = dict(report["time"])
    assert parts.pop("wall_ms") == approx(sum(parts.values()))
    assert parts["compiling_ms"] == total["compilation_time_ms"] >= calls["clBuildProgram"] > 0


def test_what_was_not_timed_is_null(trace):
    report = trace(WORKLOAD, env={"GPUTRACE_DEVICE_TIME": "off"}).report
    assert {key for key, value in fields(report["total"]).items() if value is None} == {
        "total_kernel_executions",
        "total_execution_time_ms",
        "avg_kernel_time_ms",
        "memory_transfer_time_ms",
        "gpu_utilization",
        "kernel_executions_per_second",
        "memory_bandwidth_gb_s",
        "gpu_efficiency",
        "total_transfer_time_ms",
        "average_bandwidth_gbs",
    }
    assert row(report["kernels"], name="smooth", timed=0, time_ms=None, min_ms=None)["count"] == 2
    assert report["devices"][0]["busy_ms"] is None


def test_a_kernel_that_only_the_device_saw_is_counted(edited, tmp_path):
    for offset in edited.work_of("smooth"):
        edited.write(offset + 32, "Q", 0)
    report = report_of(edited.save(tmp_path / "a.gputrace"))
    assert row(report["kernels"], name="smooth")["count"] == 2


def test_counts_add_up_and_peaks_are_the_highest_process(workload, trace):
    small, large = workload.profiles[0], trace(WORKLOAD, 3).profiles[0]
    for order in (small, large), (large, small):
        report = report_of(*order)
        total = fields(report["total"])
        assert total["kernel_submissions"] == 5 + 11
        assert total["host_memory_used"] == 2 * 4096
        assert total["peak_memory_usage"] == 3 * MIB + 4096
        assert [each["bytes_at_peak"] for each in report["allocations"]] == [3 * MIB, 4096, 0]
        assert [each["count"] for each in report["allocations"]] == [2, 2, 12]
        assert [device["peak_bytes"] for device in report["devices"]] == [3 * MIB]


def test_groups_can_be_added_and_redefined(workload):
    groups = ["--group", "all=.", "--group", "gate_operations=^sm(oo|ee)th$"]
    report = report_of(workload.directory, *groups)
    assert report["groups"] == {"gate_operations": 2, "state_vector_operations": 0, "all": 5}
    assert report["processes"][0]["execution"]["gate_operations"] == 2
    text = gputrace("report", workload.directory).stdout
    assert "gate operations" in text
    assert "state_vector" not in text
    assert "state vector" not in text


@pytest.fixture
def schema():
    return json.loads((ROOT / "docs/report.schema.json").read_text())


@pytest.fixture
def job(edited, tmp_path):
    """The report of two ranks out of three."""
    for rank in 0, 1:
        edited.set(job=5, rank=rank, rank_count=3).save(tmp_path / f"job/{rank}.gputrace")
    return report_of(tmp_path / "job")


def test_real_reports_follow_the_schema(workload, trace, job, schema):
    jsonschema.Draft202012Validator.check_schema(schema)
    untimed = {"GPUTRACE_DEVICE_TIME": "off", "RANK": 1, "WORLD_SIZE": 4}
    killed = trace(built("reports/basics/workload_without_id"), 1, "kill", env=untimed, status=-9)
    for report in workload.report, killed.report, job:
        jsonschema.validate(report, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(workload.report | {"kernels": [{"name": "smooth"}]}, schema)


def keys_in(value):
    if isinstance(value, dict):
        return set(value).union(*map(keys_in, value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def test_schema_and_manual_name_every_key(job, schema):
    keys = keys_in(job)
    assert keys - keys_in(schema) == {"opencl"}
    manual = (ROOT / "docs/reading-a-report.md").read_text()
    assert {key for key in keys if f"`{key}`" not in manual} == set()
