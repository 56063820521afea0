import json

import pytest

from harness import built, gputrace, report_of

PEAK = (2 << 20) + 8192


def check(*words, **options):
    return gputrace("check", *words, **options)


def assert_refused(result, cause):
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr and result.stderr.count("\n") == 1


@pytest.mark.parametrize(
    ("flag", "limit", "status"),
    [
        ("--max", "kernel_submissions=100", 0),
        ("--max", "kernel_submissions=99", 1),
        ("--min", "kernel_submissions=100", 0),
        ("--min", "kernel_submissions=101", 1),
        ("--max", "kernel_submissions=1e2", 0),
        ("--max", f"peak_memory_usage={PEAK}", 0),
        ("--max", f"peak_memory_usage={PEAK - 1}", 1),
        ("--max", "peak_memory_usage=2056K", 0),
        ("--max", "peak_memory_usage=2mb", 1),
        ("--max", " Peak-Memory-Usage = 2.5 MiB\r", 0),
        ("--max", "total.memory.peak_memory_usage=1M", 1),
        ("--max", "host_wait_time_ms=60 s", 0),
        ("--min", "host_wait_time_ms=1min", 1),
        ("--min", "gate_operations=1", 1),
    ],
)
def test_limits(workload, flag, limit, status):
    result = check(workload(), flag, limit)
    assert result.returncode == status, result.stderr
    assert result.stdout.startswith("FAIL" if status else "ok")


def test_every_condition_is_reported(workload):
    flags = ["--max", "peak_memory_usage=1M", "--max", "host_waits=1", "--fail-on", "leak"]
    result = check(workload(), *flags)
    assert result.returncode == 1
    assert result.stdout.splitlines() == [
        "FAIL  peak_memory_usage is 2.01 MiB, above the maximum of 1.00 MiB",
        "ok    host_waits is 1, at most 1",
        "ok    no leak",
        "2 passed, 1 failed",
    ]


def test_a_group_is_a_key(workload):
    flags = [workload(), "--group", "mine=^var", "--max"]
    assert [check(*flags, f"mine={most}").returncode for most in (89, 90)] == [1, 0]


@pytest.mark.parametrize(
    ("ending", "rules", "status"),
    [
        ("", "leak,unfinished", 0),
        ("leak", "leak", 1),
        ("leak", "Failed-Call, LEAK,", 1),
        ("leak", "failed_call", 0),
        ("unfinished", "unfinished", 1),
        ("", "gaps", 1),  # there is no CUPTI
    ],
)
def test_fail_on(workload, ending, rules, status):
    assert check(workload(ending=ending), "--fail-on", rules).returncode == status


def test_long_verdicts_are_wrapped(workload):
    lines = check(workload(ending="leak"), "--fail-on", "leak,gaps").stdout.splitlines()
    assert max(map(len, lines)) <= 100
    assert {line[:6] for line in lines[:-1]} == {"FAIL  ", "      "}


def test_a_runtimes_pool_is_a_note_and_passes(workload):
    (finding,) = report_of(workload(ending="pool"))["findings"]
    assert (finding["rule"], finding["severity"], finding["bytes"]) == ("leak", "note", 2 << 20)
    assert check(workload(ending="pool"), "--fail-on", "leak").returncode == 0


def test_a_pass_of_an_unfinished_run_says_so(workload):
    result = check(workload(ending="unfinished"), "--fail-on", "leak")
    assert result.returncode == 0 and "did not exit normally" in result.stderr


@pytest.mark.parametrize(
    ("run", "flags", "status"),
    [
        ({"program": "edited"}, [], 0),
        ({"launches": 91}, [], 1),
        ({"launches": 80}, [], 0),
        ({"launches": 100}, ["--tolerance", "10"], 0),
        ({"launches": 100}, ["--tolerance", "9.9%"], 1),
        ({"ending": "leak"}, ["--tolerance", "1000"], 1),
    ],
)
def test_baseline(workload, saved, run, flags, status):
    for baseline in (saved, workload()):
        assert check(workload(**run), "--baseline", baseline, *flags).returncode == status


def test_mending_a_leak_passes(workload):
    assert check(workload(), "--baseline", workload(ending="leak")).returncode == 0


def test_a_failed_baseline_names_the_rows_that_grew(workload, saved):
    text = check(workload(190, 3), "--baseline", saved).stdout
    assert "FAIL  kernel_submissions grew from 100 to 200 (+100.0%)" in text
    assert "varied" in text and "steady" not in text and "workload.c:" in text


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "byte order mark": lambda text: "\ufeff" + text,
    "one line": lambda text: json.dumps(json.loads(text), separators=(",", ":")),
    "sorted": lambda text: json.dumps(json.loads(text), sort_keys=True, indent="\t"),
    "reals": lambda text: json.dumps(json.loads(text, parse_int=float)),
}


@pytest.mark.parametrize("form", RESAVED)
def test_a_resaved_baseline_gives_the_same_result(workload, saved, form):
    command = [workload(190, 3), "--baseline", saved]
    clean = check(*command)
    saved.write_bytes(RESAVED[form](saved.read_text()).encode())
    assert (check(*command).returncode, check(*command).stdout) == (1, clean.stdout)


def test_a_baseline_may_be_piped_and_trimmed(workload, saved):
    report = json.loads(saved.read_text())
    del (
        report["total"]["memory"]["kernel_submissions"],
        report["total"]["memory"]["queue_operations"],
    )
    text = json.dumps({"schema": 1, "total": report["total"]})
    result = check(workload(launches=91), "--baseline", "/dev/stdin", input=text)
    assert result.returncode == 0 and "queue_operations, kernel_submissions" in result.stderr
    assert check(workload(190, 3), "--baseline", "/dev/stdin", input=text).returncode == 1


def with_total(memory):
    return json.dumps({"schema": 1, "total": {"memory": memory, "execution": {}, "sync": {}}})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"name,count\n", "neither a profile nor a JSON report"),
        (b'{"schema": 1,\n<<<<<<< HEAD\n', "line 2"),
        (b"[1]", "not a gputrace report"),
        (b'{"name": "a package"}', "not a gputrace report"),
        (b'{"schema": 1, "changes": []}', "no total.memory"),
        (b'{"schema": 2}', "schema 2"),
        (b'{"schema": 1, "schema": 1}', "duplicate"),
        ("{}".encode("utf-16"), "UTF-16"),
        (with_total({"total_allocations": "3"}).encode(), '"total_allocations" must be a number'),
        (with_total({}).encode(), "no count or size"),
    ],
)
def test_a_baseline_that_is_not_ours(workload, tmp_path, content, cause):
    (tmp_path / "other").write_bytes(content)
    assert_refused(check(workload(), "--baseline", tmp_path / "other"), cause)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--max peak_memory=1G", "did you mean peak_memory_usage?"),
        ("--max kernel_submisions=1", "did you mean kernel_submissions?"),
        ("--fail-on leaks", "did you mean leak?"),
        ("--fail-on leak,churn", "did you mean allocation_churn?"),
        ("--fail-on foo", "'foo'; the rules are gaps, unfinished, leak"),
        ("--max foo=1", "'foo'; the keys are"),
        ("--fail-on ,", "needs a rule"),
        ("--max peak_memory_usage", "KEY=VALUE"),
        ("--max peak_memory_usage=", "a size"),
        ("--max peak_memory_usage=1X", "a size"),
        ("--max peak_memory_usage=1,5G", "comma"),
        ("--max peak_memory_usage=-1", "a size"),
        ("--max host_waits=1.5", "a whole number"),
        ("--max host_waits=nan", "a whole number"),
        ("--max host_wait_time_ms=inf", "a time"),
        ("--fail-on repeated_upload", "--hash-copies"),
        ("--group mine=( --max mine=1", "mine"),
        ("--tolerance 5 --max host_waits=1", "needs --baseline"),
        ("--baseline . --tolerance much", "a percentage"),
        ("", "nothing to check"),
    ],
)
def test_bad_conditions(workload, flags, cause):
    assert_refused(check(workload(), *flags.split()), cause)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--max host_waits=9 --max total_execution_time_ms=5", "not measured"),
        ("--fail-on idle_device", "no device times"),
        ("--fail-on launch_shape", "no device times"),
    ],
)
def test_what_was_not_measured_is_never_a_pass(trace, flags, cause):
    traced = trace(built("command/gate/workload"), 1, 1, env={"GPUTRACE_DEVICE_TIME": "off"})
    assert_refused(check(traced.directory, *flags.split()), cause)


def test_no_profile_is_never_a_pass(tmp_path):
    assert_refused(check(tmp_path, "--fail-on", "leak"), "profile")
    assert_refused(check("--fail-on", "leak"), "profile")
