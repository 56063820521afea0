import csv
import io

from harness import built, gputrace, row


def table_of(run, name):
    result = gputrace("report", run.directory, "--table", name)
    assert result.returncode == 0, result.stderr
    return list(csv.DictReader(io.StringIO(result.stdout)))


def test_every_table_has_its_rows_and_nested_values_read_as_words(trace):
    run = trace(built("reports/views/solver"), 200)
    for name, value in run.report.items():
        if isinstance(value, list):
            rows = table_of(run, name)
            assert len(rows) == len(value), name
            assert all(None not in each and None not in each.values() for each in rows), name
    kernel, (variant,) = (
        row(table_of(run, "kernels"), name="advect"),
        row(run.report["kernels"], name="advect")["variants"],
    )
    assert kernel["variants"].startswith(f"program={variant['program']} grid=1024x1x1 count=200 ")
    assert row(table_of(run, "verdict"))["message"] == run.report["verdict"]["message"]
