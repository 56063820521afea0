import pytest

from harness import built, gputrace, line_of, row

SOLVER = built("reports/views/solver")
MIB = 1 << 20


def folded(*arguments):
    result = gputrace("report", "--format", "folded", *arguments)
    assert result.returncode == 0, result.stderr
    lines = [line.rsplit(" ", 1) for line in result.stdout.splitlines()]
    return {stack: int(weight) for stack, weight in lines}


def frame(function, marker):
    return f"{function} (solver.c:{line_of('reports/views/solver.c', '// ' + marker)})"


def allocation(*callers):
    return ";".join([*callers, frame("allocate", "allocates"), "clCreateBuffer"])


def test_each_weight_has_its_own_stacks(trace):
    run = trace(SOLVER, 20)
    at_peak = {
        allocation(frame("main", "scratch")): 16 * MIB,
        allocation(frame("main", "first"), frame("prepare", "fields")): 4 * MIB,
        allocation(frame("main", "second"), frame("prepare", "fields")): 4 * MIB,
    }
    leaked = {allocation(frame("main", "leaks")): MIB}
    assert folded(run.directory) == at_peak
    assert folded(run.directory, "--weight", "leaked") == leaked
    assert folded(run.directory, "--weight", "allocated") == at_peak | leaked

    times = folded(run.directory, "--weight", "time")
    waits = [us for stack, us in times.items() if f"{frame('step', 'waits')};clFinish" in stack]
    assert sum(waits) == pytest.approx(
        run.report["total"]["sync"]["host_wait_time_ms"] * 1000, abs=2
    )


def test_time_goes_to_the_line_that_spent_it(trace):
    """Calls from two lines reach the driver through one helper."""
    run = trace(built("reports/views/puppet"), input="early 300\nlate 1\n")
    for weight, field in [("time", "host_ms"), ("device", "device_ms"), ("idle", "idle_before_ms")]:
        stacks = folded(run.directory, "--weight", weight)
        total_us = 1000 * sum(each[field] or 0 for each in run.report["lines"])
        assert sum(stacks.values()) == pytest.approx(total_us, abs=len(run.report["lines"]))
    (late,) = [
        us
        for stack, us in folded(run.directory, "--weight", "device").items()
        if f"main (puppet.c:{line_of('reports/views/puppet.c', 'late steps')})" in stack
    ]
    assert late == pytest.approx(1000 * row(run.report["kernels"], name="late")["time_ms"], abs=1)


def test_a_name_cannot_add_frames_or_lines(trace, tmp_path):
    stripped = tmp_path / "a;b\nc 7"
    stripped.write_bytes(SOLVER.read_bytes())
    stripped.chmod(0o755)
    run = trace(stripped, 1)
    stripped.unlink()
    stacks = folded(run.directory)
    assert sum(stacks.values()) == 24 * MIB
    assert all(r"(a\x3bb\x0ac 7" in stack for stack in stacks)


def test_weight_is_refused_elsewhere():
    result = gputrace("report", "--format", "json", "--weight", "time")
    assert result.returncode == 2 and "--weight goes with --format folded" in result.stderr
