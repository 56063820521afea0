"""Text, CSV and the summary at exit."""

import csv
import io
import json
import os
import pty
import shlex
import subprocess

import pytest

from harness import COMMAND, built, environment, gputrace, line_of, report_of, row, trace_into

HOSTILE = b'=cmd|"a,b"\x1b[2J\n\xff\xe6\xa0\xb8'


def table(path, name):
    result = gputrace("report", path, "--format", "csv", "--table", name)
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_text_opens_with_time_then_findings_then_lines(workload):
    text = gputrace("report", workload.directory).stdout
    headings = [part.split("\n")[0] for part in text.split("\n\n")[1:] if part[0] != " "]
    assert [heading.split()[0].rstrip(":") for heading in headings[:3]] == [
        "Where",
        "Findings",
        "Time",
    ]
    assert "Who owned the peak of 1.00 MiB" in headings
    assert f"compute (workload.c:{line_of('reports/basics/workload.c', 'at: state')})" in text


def test_text_has_one_row_for_a_line_on_many_hosts(edited, tmp_path):
    for host in "abc":
        edited.set(host=edited.add_text(host)).save(tmp_path / f"{host}.gputrace")
    assert len([each for each in report_of(tmp_path)["allocations"] if each["live_count"]]) == 3
    text = gputrace("report", tmp_path).stdout
    (live,) = [part.splitlines() for part in text.split("\n\n") if part.startswith("Still")]
    assert [line.split()[:4] for line in live[2:]] == [["12.0", "KiB", "3", "host"]]


def test_text_stays_within_100_columns(edited, tmp_path):
    long = "very_long_" * 60
    edited.rename_kernel("smooth", long).set_script_stack([(long, f"/{long}/{long}.py", 1)] * 3)
    edited.set(host=edited.add_text(long), flags=0).save(tmp_path / f"{long[:200]}.gputrace")
    edited.set(pid=2**31 - 1).save(tmp_path / "b.gputrace")
    (tmp_path / f"{long[:150]}.gputrace").touch()
    for path in tmp_path, tmp_path / "b.gputrace":
        lines = gputrace("report", path).stdout.splitlines()
        assert max(map(len, lines)) == 100
        assert not [line for line in lines if line != line.rstrip()]


@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals(workload, variables, coloured):
    assert "\x1b" not in gputrace("report", workload.directory).stdout
    ours, theirs = pty.openpty()
    variables = environment({"TERM": "xterm", "NO_COLOR": None} | variables)
    with subprocess.Popen(
        [COMMAND, "report", workload.directory], stdout=theirs, env=variables
    ) as command:
        assert os.read(ours, 1) == (b"\x1b" if coloured else b"g")
        command.kill()
    os.close(ours)
    os.close(theirs)


def test_names_stay_text(edited, tmp_path):
    path = edited.rename_kernel("smooth", HOSTILE).save(tmp_path / "a.gputrace")
    assert row(report_of(path)["kernels"], count=2)["name"] == '=cmd|"a,b"\x1b[2J\n\\xff核'
    printable = '=cmd|"a,b"\\x1b[2J\\x0a\\xff核'
    assert f"  {printable}\n" in gputrace("report", path).stdout
    assert row(table(path, "kernels"), count="2")["name"] == f"'{printable}"


def test_kernel_names_are_demangled_however_long(edited, tmp_path):
    tiles = [f"Tile{number:03}" for number in range(400)]
    edited.rename_kernel("smooth", "_Z4gemm" + "".join(f"7{tile}" for tile in tiles))
    kernels = report_of(edited.save(tmp_path / "a.gputrace"))["kernels"]
    assert row(kernels, count=2)["name"] == f"gemm({', '.join(tiles)})"


def test_a_name_that_would_take_for_ever_stays_mangled(edited, tmp_path):
    digits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    references = ["S_", *(f"S{high}{low}_" for high in ("", "1") for low in digits)]
    name = "_Z1fDpFvPi" + "".join(f"Fv{each}{each}E" for each in references) + "E"
    edited.rename_kernel("smooth", name)
    kernels = report_of(edited.save(tmp_path / "a.gputrace"))["kernels"]
    assert row(kernels, count=2)["name"] == name


def test_csv_holds_the_json_tables(workload):
    report, path = workload.report, workload.directory
    assert gputrace("report", path, "--format=CSV").stdout.startswith("api,name,count,timed,")
    for name in "calls", "kernels", "transfers":
        expected = [{key: str(value) for key, value in each.items()} for each in report[name]]
        for got, wanted in zip(table(path, name), expected):
            assert list(got) == list(wanted)
            assert (got["count"], float(got["time_ms"])) == (
                wanted["count"],
                float(wanted["time_ms"]),
            )
    assert {name: len(table(path, name)) for name in report if isinstance(report[name], list)} == {
        name: len(rows) for name, rows in report.items() if isinstance(rows, list)
    }
    assert table(path, "total")[0]["kernel_submissions"] == "5"
    assert " < main (" in row(table(path, "allocations"), kind="host")["stack"]
    assert gputrace("report", path, "--table", "gaps").stdout == "code,why\n"


def test_output_goes_to_a_file(workload, edited, tmp_path):
    result = gputrace("report", workload.directory, "-o", tmp_path / "saved.json")
    assert (result.returncode, result.stdout) == (0, "")
    assert json.loads((tmp_path / "saved.json").read_text()) == workload.report

    profile = edited.save(tmp_path / "a.gputrace")
    for output, cause in [
        (profile, "over a profile"),
        ("/dev/full", "No space"),
        (tmp_path / "absent/x", "No such file"),
    ]:
        result = gputrace("report", profile, "-o", output)
        assert result.returncode == 2
        assert cause in result.stderr
    assert profile.read_bytes() == edited.bytes


def test_the_summary_at_exit_is_one_screen_and_ends_with_a_command(tmp_path):
    traced = trace_into(tmp_path / "it's here", built("reports/basics/workload"))
    lines = traced.stderr.splitlines()
    assert len(lines) <= 50
    assert max(map(len, lines[:-1])) <= 100
    assert ["Memory", "Execution", "Sync"] in [line.split() for line in lines]
    for expected in "single_qubit_gate", "clBuildProgram", "keep_pinned (workload+0x":
        assert expected in traced.stderr
    assert shlex.split(lines[-1]) == ["gputrace", "report", str(traced.profiles[0])]


def test_the_summarys_command_has_a_plain_path(trace, tmp_path):
    (tmp_path / "build").mkdir()
    options = {"env": {"GPUTRACE_DIR": "../out/"}, "cwd": tmp_path / "build"}
    summary = trace(built("reports/basics/workload"), **options).stderr
    (profile,) = (tmp_path / "out").iterdir()
    assert summary.endswith(f"  gputrace report {profile}\n")
