import re
from pathlib import Path

import pytest

from apis.collectives.jobs import findings, live_and_killed
from apis.pytorch.rig import PYTHON, on_stand_ins
from drivers.nccl.build import build
from harness import CACHE, PRELOAD, ROOT, gputrace, line_of, report_of, row, run

HERE = Path(__file__).parent
NCCL = CACHE / "nccl/nvidia/nccl"
INCLUDES = [NCCL / "include", CACHE / "cuda/include"]
INCLUDE_FLAGS = [f"-isystem{folder}" for folder in INCLUDES]

pytestmark = [pytest.mark.vendor, pytest.mark.unsanitized, pytest.mark.timed]


def line(marker):
    return line_of("apis/collectives/train.py", f"# {marker}")


@pytest.fixture(scope="session")
def stand_in(tmp_path_factory):
    return build(INCLUDES, tmp_path_factory.mktemp("nccl"))


@pytest.fixture
def torchrun(stand_in, tmp_path):
    """Gives the command and its variables."""
    env = on_stand_ins("new") | {
        "LD_PRELOAD": PRELOAD,
        "GPUTRACE_DIR": tmp_path,
        "GPUTRACE_SUMMARY": "off",
        "TEST_NCCL_DIR": tmp_path,
        "TEST_CUDA_KERNEL_US": 50,
    }
    env["LD_LIBRARY_PATH"] = f"{stand_in.parent}:{env['LD_LIBRARY_PATH']}"
    launcher = [PYTHON, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    launcher += ["--rdzv-backend", "c10d", "--rdzv-endpoint", "127.0.0.1:0"]
    launcher += ["--local-addr", "127.0.0.1"]
    return lambda *arguments: ([*launcher, HERE / "train.py", *arguments], env)


def passing(parameter):
    """How a parameter is passed: as a pointer or size, as an int, or as the id by value."""
    if re.search(r"\*|size_t|ncclComm_t|cudaStream_t", parameter):
        return "word"
    return "id" if re.search("ncclUniqueId|nccl_unique_id", parameter) else "int"


def test_the_wrappers_agree_with_the_real_header(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    from hooks.nccl.generate import all_rows
    from hooks.wrappers import parse_prototypes

    header = run("cc", "-E", "-P", *INCLUDE_FLAGS, NCCL / "include/nccl.h").stdout
    real = {each.symbol: each for each in parse_prototypes(header, r"nccl[A-Z]\w+")}
    ours = {each.function.symbol: each.function for each in all_rows()}
    assert ours.keys() - real.keys() == {"ncclAllToAll"}  # RCCL's
    for symbol in ours.keys() & real.keys():
        assert [*map(passing, ours[symbol].parameters)] == [*map(passing, real[symbol].parameters)]
        for name, theirs in zip(ours[symbol].arguments, real[symbol].parameters):
            assert ("ncclDataType_t" in theirs) == (name == "type"), symbol
            assert theirs.endswith(" root") == (name == "root"), symbol


def test_calls_into_the_real_library_reach_the_wrappers(trace_unharmed, tmp_path):
    program, library = tmp_path / "real_nccl", NCCL / "lib/libnccl.so.2"
    linked = [library, f"-Wl,-rpath,{library.parent}", "-lOpenCL", "-ldl"]
    compiled = run("c++", *INCLUDE_FLAGS, HERE / "real_nccl.cpp", "-o", program, *linked)
    assert compiled.returncode == 0, compiled.stderr
    counts = {each["name"]: each["count"] for each in trace_unharmed(program).report["collectives"]}
    once = ["ncclAllGather", "ncclSend", "ncclGroupEnd", "ncclCommDestroy"]
    assert counts == {"ncclAllReduce": 2, **dict.fromkeys(once, 1)}


def test_a_balanced_job_has_exact_bytes_and_no_finding(torchrun, tmp_path):
    command, env = torchrun(60, "none")
    result = run(*command, env=env, timeout=300)
    assert result.returncode == 0, result.stderr
    report = report_of(tmp_path)
    sums = row(report["collectives"], api="nccl", name="ncclAllReduce")
    assert (sums["count"], sums["bytes"]) == (120, 120 * 64 * 64 * 4)
    assert findings(report, "slow_rank") + findings(report, "hang") == []


def test_a_slow_rank_is_named_with_its_line(torchrun, tmp_path):
    def is_ready(report):
        return any(each["count"] >= 60 for each in report["collectives"])

    command, env = torchrun(1000, "slow")
    for report in live_and_killed(command, tmp_path, is_ready, env):
        message = row(report["findings"], rule="slow_rank")["message"]
        assert message.startswith("Rank 1 ")
        assert f"in read_batch (train.py:{line('reads')}), sleeping" in message
    table = gputrace("report", tmp_path).stdout.split("own code, by line")[1].split("\n\n")[0]
    assert "read_batch" in table and "condition_variable" not in table


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (
            "stuck",
            f"never entered all-reduce 5; it (is|was) in read_batch .train.py:{line('stuck')}",
        ),
        ("smaller", "256 bytes as collective 5, where rank 0 entered all-reduce of 16,384 bytes"),
    ],
    ids=["stuck", "smaller"],
)
def test_a_hang_is_named(torchrun, tmp_path, fault, words):
    command, env = torchrun(1000, fault)
    for report in live_and_killed(command, tmp_path, lambda each: findings(each, "hang"), env):
        message = row(report["findings"], rule="hang")["message"]
        assert re.match(f"Rank 1 .*{words}", message), message
        assert f"in ncclAllReduce at <module> (train.py:{line('sums')})" in message
