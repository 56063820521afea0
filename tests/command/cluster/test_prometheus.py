import re
import socket
import subprocess
import time
import urllib.request

import pytest

from harness import CACHE, ROOT, built, gputrace, report_of, run, trace_into

JOB = built("command/cluster/job")
TOOLS = CACHE / "prometheus/usr/bin"
HOSTILE_NAMES = [
    'quote" back\\slash {brace="x"} 1',
    "line\nend # TYPE x counter",
    "tab\t\x1b[31m\udcff日本語",
    "a" * 300 + "1" + "z" * 300,  # these two are alike once shortened
    "a" * 300 + "2" + "z" * 300,
]


def metrics_of(*arguments):
    result = gputrace("report", *arguments, "--format", "prometheus")
    assert result.returncode == 0, result.stderr
    return result.stdout


def parse(text):
    """Each series of gputrace's as (name, labels, value)."""
    series = []
    for line in text.splitlines():
        if line.startswith("gputrace_"):
            name, labels, value = re.fullmatch(r"gputrace_(\w+)(?:\{(.*)\})? (\S+)", line).groups()
            pairs = re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"', labels or "")
            labels = {key: re.sub(r"\\(.)", r"\1", text) for key, text in pairs if text}
            series.append((name, labels, float(value)))
    return series


def values(series, metric, by=None):
    return {labels.get(by): value for name, labels, value in series if name == metric}


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    steps = [f"run={name}" for name in HOSTILE_NAMES]
    return trace_into(tmp_path_factory.mktemp("hostile"), JOB, "hold=4096", *steps).directory


@pytest.fixture(scope="module")
def solver(tmp_path_factory):
    """On PoCL."""
    return trace_into(tmp_path_factory.mktemp("solver"), built("reports/views/solver"), 5).directory


def test_its_figures_are_the_reports(solver):
    series, report = parse(metrics_of(solver)), report_of(solver)
    total = report["total"]
    for metric, expected in {
        "kernel_submissions_total": total["memory"]["kernel_submissions"],
        "allocated_bytes_total": total["memory"]["bytes_allocated"],
        "peak_bytes": total["memory"]["peak_memory_usage"],
        "execution_seconds": total["execution"]["total_execution_time_ms"] / 1000,
        "gpu_utilization_ratio": total["execution"]["gpu_utilization"] / 100,
    }.items():
        assert values(series, metric) == {None: pytest.approx(expected)} and expected > 0
    launches = {each["name"]: each["count"] for each in report["kernels"]}
    assert values(series, "kernel_launches_total", by="kernel") == launches
    moved = {each["direction"]: each["bytes"] for each in report["transfers"]}
    assert values(series, "transfer_bytes_total", by="direction") == moved
    assert sum(values(series, "findings", by="rule").values()) >= len(report["findings"]) > 0
    verdict = {report["verdict"]["bound"]: pytest.approx(report["verdict"]["share"])}
    assert values(series, "verdict_share_ratio", by="bound") == verdict
    parts = values(series, "host_seconds", by="part").values()
    assert sum(parts) == pytest.approx(values(series, "wall_seconds_total")[None])
    assert {labels["program"] for _, labels, _ in series} == {"solver"}


def test_what_was_not_measured_has_no_series(trace):
    traced = trace(JOB, "run=step", env={"GPUTRACE_DEVICE_TIME": "off"})
    series = parse(metrics_of(traced.directory))
    assert values(series, "kernel_launches_total", by="kernel") == {"step": 1}
    timed = {"kernel_seconds", "execution_seconds", "gpu_utilization_ratio", "device_busy_seconds"}
    assert not timed & {name for name, _, _ in series}


def test_names_stay_text_and_no_series_repeats(hostile):
    series = parse(metrics_of(hostile))
    launches = values(series, "kernel_launches_total", by="kernel")
    assert launches[HOSTILE_NAMES[0]] == launches[r"line\x0aend # TYPE x counter"] == 1
    assert launches[r"tab\x09\x1b[31m\xff日本語"] == 1
    assert sorted(launches.values()) == [1, 1, 1, 2]
    assert len({(name, *labels.items()) for name, labels, _ in series}) == len(series)


def test_the_number_of_series_is_bounded(trace):
    traced = trace(built("reports/views/names"), 1000, env={"GPUTRACE_DEVICE_TIME": "off"})
    series = parse(metrics_of(traced.directory))
    assert len(values(series, "kernel_launches_total", by="kernel")) == 20
    assert values(series, "omitted_series") == {None: 980}
    assert values(series, "kernel_submissions_total") == {None: sum(1 + i % 7 for i in range(1000))}


def test_several_runs_are_added_up_under_no_runs_label(solver, hostile):
    series = parse(metrics_of(solver, hostile))
    assert not any({"run", "program"} & set(labels) for _, labels, _ in series)
    assert values(series, "processes", by="state")["exited"] == 2


def test_given_labels_are_on_every_series(solver, tmp_path):
    labels = "--label", 'account=a "b"\\', "--label", "program=mine", "--label", "run="
    for _, given, _ in parse(metrics_of(solver, *labels)):
        assert (given["account"], given["program"], given.get("run")) == ('a "b"\\', "mine", None)
    assert gputrace("report", solver, "-o", tmp_path / "job.prom").returncode == 0
    assert (tmp_path / "job.prom").read_text() == metrics_of(solver)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--label=job"], "NAME=VALUE"),
        (["--label=slurm-job=1"], "letters, digits and _"),
        (["--label=1st=1"], "starts with no digit"),
        (["--label=kernel=1"], "reserved"),
        (["--label=__name__=x"], "reserved"),
        (["--label=a=1", "--label=a=2"], "given twice"),
        ([f"--label=a{i}=1" for i in range(17)], "more than 16"),
        (["--label=a=1", "--format=json"], "goes with --format prometheus"),
    ],
)
def test_a_bad_label_is_refused(solver, flags, message):
    result = gputrace("report", solver, *flags)
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.vendor
def test_promtool_accepts_it(solver, hostile):
    for paths in (
        [solver],
        [hostile],
        [solver, hostile],
        [ROOT / "tests/reports/fixtures/version-1"],
    ):
        result = run(TOOLS / "promtool", "check", "metrics", input=metrics_of(*paths))
        assert (result.returncode, result.stdout + result.stderr) == (0, "")


def scrape(directory):
    """Through a node_exporter of our own, which has only the textfile collector."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    command = [
        TOOLS / "prometheus-node-exporter",
        f"--web.listen-address={address}",
        "--collector.disable-defaults",
        "--collector.textfile",
        f"--collector.textfile.directory={directory}",
    ]
    log = directory / "log"
    with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as exporter:
        try:
            deadline = time.monotonic() + 60
            while "Listening on" not in log.read_text():
                assert exporter.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.05)
            without_proxy = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with without_proxy.open(f"http://{address}/metrics", timeout=60) as response:
                return response.read().decode()
        finally:
            exporter.terminate()


@pytest.mark.vendor
def test_node_exporter_serves_two_runs_from_one_directory(solver, hostile, tmp_path):
    files = {"solver.prom": metrics_of(solver), "hostile.prom": metrics_of(hostile)}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    served = scrape(tmp_path)
    assert "node_textfile_scrape_error 0" in served

    def in_order(text):
        return sorted((name, sorted(labels.items()), value) for name, labels, value in parse(text))

    assert in_order(served) == in_order("".join(files.values()))
