"""check --severity and --suppressions, and totals that may be short."""

import shutil

import pytest

from harness import gputrace, line_of

LEAK = line_of("command/gate/workload.c", "cuMemAlloc(&first")


@pytest.fixture
def gate(workload, tmp_path):
    def check(content, *flags):
        path = tmp_path / "known.supp"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        flags = flags or ("--fail-on", "leak")
        return gputrace("check", workload(ending="leak"), "--suppressions", path, *flags)

    return check


@pytest.mark.parametrize(
    "entry",
    [
        "leak:main",
        "leak main",
        "Leak :\tmain   # until exit",
        'leak: "main"',
        "*:workload.c",
        "leak:gate/work*.c",
        f"leak:workload.c:{LEAK}",
        f"leak: main (workload.c:{LEAK})",
        "leak:workload",
        "leak:*",
        "\ufeff# known\r\n\r\nleak:\u00a0main\r\n",
        "# known\rleak:main\r",
    ],
)
def test_a_listed_finding_passes(gate, entry):
    result = gate(entry)
    assert (result.returncode, result.stderr) == (0, "")
    assert "no leak (1 suppressed)" in result.stdout


@pytest.mark.parametrize(
    "entry", ["leak:mai", "failed_call:main", "leak:load.c", f"leak:workload.c:{LEAK + 1}"]
)
def test_an_entry_that_matches_nothing_is_named(gate, entry):
    result = gate(f"# known\n{entry}\n")
    assert result.returncode == 1
    assert f"line 2: '{entry}' matched no finding" in result.stderr


def test_an_entry_for_a_rule_that_is_not_checked_is_still_in_use(gate):
    result = gate("leak:main", "--fail-on", "failed_call")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("leak:main\r\n\r\nleaks:main\r\n", "line 3: unknown rule 'leaks'; did you mean leak?"),
        ("\nmain\n", "line 2: unknown rule 'main'"),
        ("leak:  # all", "line 1: 'leak:' needs a function or file"),
        ("leak:main".encode("utf-16"), "UTF-16"),
        ("#" * (1 << 20) + "\n", "over 1 MiB"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused(gate, content, cause):
    result = gate(content)
    assert (result.returncode, result.stdout) == (2, "")
    assert cause in result.stderr


def test_suppressions_need_a_file_and_a_rule(gate, workload, tmp_path):
    assert gate("", "--max", "host_waits=9").returncode == 2
    for path in (tmp_path / "missing", tmp_path):
        result = gputrace("check", workload(), "--fail-on", "leak", "--suppressions", path)
        assert result.returncode == 2 and "cannot read" in result.stderr


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--severity note", 1),
        ("--severity Error", 0),
        ("--severity error --fail-on leak", 0),
        ("--severity note --fail-on leak", 1),
        ("--severity note --fail-on failed_call", 0),
        ("--severity note --fail-on unfinished", 1),
        ("--severity fatal", 2),
    ],
)
def test_severity(workload, flags, status):
    assert gputrace("check", workload(ending="leak"), *flags.split()).returncode == status


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--max kernel_submissions=100", 2),
        ("--min kernel_submissions=101", 2),
        ("--fail-on leak", 2),
        ("--baseline {}", 2),
        ("--max kernel_submissions=99", 1),
        ("--min kernel_submissions=100", 0),
        ("--max kernel_submissions=100 --fail-on gaps", 1),
    ],
)
def test_a_total_that_may_be_short_decides_nothing(workload, tmp_path, flags, status):
    (whole,) = workload().glob("*.gputrace")
    shutil.copy(whole, tmp_path)
    (tmp_path / "cut.gputrace").write_bytes(whole.read_bytes()[:40])
    result = gputrace("check", tmp_path, *flags.format(workload()).split())
    assert result.returncode == status
    assert ("totals may be short" in result.stderr) == (status == 2)
