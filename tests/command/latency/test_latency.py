"""`gputrace latency`: on the model GPU, whose answers are known, and on PoCL."""

import csv
import json
import os
import pty
import subprocess
from html.parser import HTMLParser

import pytest

from harness import CACHE, COMMAND, built, environment, gputrace, row, run

pytestmark = pytest.mark.timed

KIB, MIB = 1 << 10, 1 << 20
UUID = "00112233-4455-6677-8899-aabbccddeeff"
NO_OPENCL = {"OCL_ICD_VENDORS": os.devnull}
POCL = {"OCL_ICD_VENDORS": "pocl.icd"}


def model(nvml="nvml", **variables):
    path = f"{built('command/latency/model_gpu')}:{built('command/devices') / nvml}"
    return NO_OPENCL | {"LD_LIBRARY_PATH": path} | variables


def latency(*flags, env=None):
    result = gputrace("latency", *flags, env=env or model())
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def sweep(*flags, env=None):
    return json.loads(latency(*flags, "--format", "json", env=env))


def levels(result):
    return [(each["name"], each["up_to_bytes"], round(each["ns"])) for each in result["levels"]]


def test_the_default_sweep_finds_the_models_levels_within_half_of_the_free_memory():
    result = sweep(env=model(MODEL_GPU_FREE=200 * MIB))
    assert list(result) == ["schema", "device", "points", "levels"]
    assert result["device"]["api"] == "cuda"
    assert levels(result) == [
        ("L1", 128 * KIB, 20),
        ("L2", 4 * MIB, 150),
        ("memory", 64 * MIB, 400),
    ]
    assert [each["range_bytes"] // KIB for each in result["points"][:4]] == [4, 6, 8, 12]
    point = row(result["points"], range_bytes=MIB)
    assert point.pop("iterations") >= 1000
    assert point == {
        "memory": "device",
        "range_bytes": MIB,
        "stride_bytes": 128,
        "pattern": "random",
        "ns": 150,
        "ns_p5": 150,
        "ns_p95": 150,
        "cycles": 300,
        "clock_rate_mhz": 2000,
        "throttle_reasons": None,
    }


def test_interruptions_reach_the_95th_percentile_but_not_the_median():
    result = sweep("--range", "4K:2M", env=model(MODEL_GPU_FAULT="interrupted"))
    for point in result["points"]:
        if point["range_bytes"] != 192 * KIB:
            assert point["ns"] == (20 if point["range_bytes"] <= 128 * KIB else 150)
        assert point["ns_p95"] > 1.5 * point["ns"]


def test_each_kind_of_memory_is_its_own():
    points = sweep("--memory", "all", "--range", "1M", "--repeat", 3)["points"]
    assert {each["memory"]: each["ns"] for each in points} == {
        "device": 150,
        "pinned": 1200,
        "managed": 1200,
        "managed_prefetched": 150,
        "system": 1200,
    }


def test_strides_double_and_those_within_a_line_share_its_miss():
    flags = "--pattern", "stride", "--stride", "32:256", "--range", "512K", "--repeat", 3
    points = sweep(*flags)["points"]
    assert {each["pattern"] for each in points} == {"stride"}
    assert {each["stride_bytes"]: each["ns"] for each in points} == pytest.approx(
        {32: (150 + 3 * 20) / 4, 64: (150 + 20) / 2, 128: 150, 256: 150}, rel=0.01
    )


def test_odd_sizes_are_measured_as_given_and_no_range_is_below_its_stride():
    points = sweep("--range", "1000:5000", "--stride", "1504:4000", "--repeat", 1)["points"]
    assert [(each["stride_bytes"], each["range_bytes"]) for each in points] == [
        *((1504, size) for size in (1504, 1536, 2048, 3072, 4096, 5000)),
        *((3008, size) for size in (3008, 3072, 4096, 5000)),
        *((4000, size) for size in (4000, 4096, 5000)),
    ]


def test_a_stride_longer_than_one_upload():
    (point,) = sweep("--range", "20M", "--stride", 5 * MIB + 128, "--repeat", 1)["points"]
    assert point["ns"] == 20


def test_flags_as_people_type_them():
    clean = "--device", "cuda:0", "--memory", "pinned,managed_prefetched", "--range", "4096:6144"
    typed = "--device", " CUDA ", "--memory", "Managed-Prefetched, pinned", "--range", "4kb : 6KiB"
    assert sweep(*typed, "--repeat", " 2 ") == sweep(*clean, "--repeat", "2")


@pytest.mark.parametrize(
    ("nvml", "cards"),
    [
        ("nvml", f"GPU-{UUID[::-1]}:900:0x8 GPU-{UUID}:1410:0x45"),
        ("old_nvml", f"GPU-{UUID}:1410:0x44"),
        ("nvml", f"GPU-{UUID[::-1]}:1410:0x44 MIG-{UUID}:0:0"),
    ],
    ids=["second card", "old driver", "MIG instance"],
)
def test_nvml_gives_the_clock_and_throttle_reasons_of_the_same_card(nvml, cards):
    env = model(nvml, STAND_IN_NVML=cards)
    (point,) = sweep("--range", "4K", env=env)["points"]
    assert (point["clock_rate_mhz"], point["cycles"]) == (1410, 40)
    assert point["throttle_reasons"] == ["power_cap", "hardware_thermal"]
    assert "clock 1,410 MHz; throttled: power" in latency("--range", "4K", env=env)


@pytest.mark.parametrize(("uuid", "reasons"), [(UUID, []), (UUID[::-1], None)])
def test_not_throttled_differs_from_not_known(uuid, reasons):
    (point,) = sweep("--range", "4K", env=model(STAND_IN_NVML=f"GPU-{uuid}:2000:0x1"))["points"]
    assert point["throttle_reasons"] == reasons


SHORT_SWEEP = "--range", "16K:1M", "--repeat", 3


def test_text_draws_the_curve():
    lines = latency(*SHORT_SWEEP).splitlines()
    assert lines[0] == r"Memory latency of cuda:0, Model <GPU> \x1b[0m"
    assert max(map(len, lines)) <= 80
    bars = [line.count("#") for line in lines if "#" in line]
    assert len(bars) == 13
    assert bars == sorted(bars)
    assert bars[-1] > 3 * bars[0]
    assert [" ".join(line.split()) for line in lines[-2:]] == [
        "L1 20.0 ns up to 128 KiB",
        "L2 150 ns up to 1.00 MiB, where the sweep ends",
    ]


def test_csv_holds_every_point():
    rows = list(csv.DictReader(latency(*SHORT_SWEEP, "--format", "csv").splitlines()))
    points = sweep(*SHORT_SWEEP)["points"]
    assert list(rows[0]) == list(points[0])
    assert [float(each["ns"]) for each in rows] == [each["ns"] for each in points]


def test_html_plots_every_point_and_keeps_the_name_as_text():
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(dict(attributes, tag=tag))
    parser.handle_data = texts.append
    parser.feed(latency(*SHORT_SWEEP, "--format", "html"))
    assert any("Model <GPU>" in text for text in texts)
    dots = [(float(each["cx"]), -float(each["cy"])) for each in tags if each["tag"] == "circle"]
    assert len(dots) == 13
    for axis in zip(*dots):
        assert list(axis) == sorted(axis)
        assert axis[-1] - axis[0] > 200


def test_progress_shows_on_a_terminal_and_is_wiped():
    reader, terminal = pty.openpty()
    command = [COMMAND, "latency", "--range", "4K:6K"]
    subprocess.run(
        command, env=environment(model()), stdout=subprocess.PIPE, stderr=terminal, check=True
    )
    os.close(terminal)
    *_, last, blanks, rest = os.read(reader, 4096).decode().split("\r")
    os.close(reader)
    assert last.startswith("[2/2] measuring 6")
    assert (blanks, rest) == (" " * len(last), "")


LEVEL_ZERO = {"ZE_ENABLE_ALT_DRIVERS": built("drivers/level_zero/libze_test_driver.so")}


@pytest.mark.parametrize(
    ("flags", "env", "said"),
    [
        (
            "",
            {"LD_LIBRARY_PATH": built("drivers/cuda"), "TEST_CUDA_INIT_ERROR": 100},
            "no CUDA or OpenCL device|cuda: cuInit failed|opencl: no OpenCL",
        ),
        ("--device cuda:1", {}, "'cuda:1'|available: cuda:0 (Model"),
        ("--device cuda:-1", {}, "'cuda:-1'|available: cuda:0"),
        ("--device 0", {}, "'0'|available: cuda:0"),
        ("--device opencl:0", {}, "no OpenCL platform|available: cuda:0"),
        ("--device level-zero:1", LEVEL_ZERO, "level_zero:1 is measured through OpenCL|cuda:0"),
        ("--memory hbm", {}, "'hbm'|device, pinned, managed, managed_prefetched, system"),
        (
            "--memory device,system",
            {"MODEL_GPU_FAULT": "old"},
            "no system memory|available: device, pinned, managed\n",
        ),
        (
            "--range 4K:3M",
            {"MODEL_GPU_FREE": 4 * MIB},
            "beyond the device memory|2097152 bytes|half",
        ),
        ("--range 1000T --memory pinned", {}, "beyond the pinned memory"),
        ("--range 4K --stride 8K", {}, "stride of 8|above the range"),
        ("--range 64", {}, "stride of 128 B|above the range of 64 B"),
        ("--stride 12", {}, "multiple of 8"),
        ("--range 1M:4K", {}, "--range 1M:4K starts above"),
        ("--range 0:4K", {}, "'0:4K'"),
        ("--range 4K-1M", {}, "LO:HI|'4K-1M'"),
        ("--stride 8:", {}, "--stride|'8:'"),
        ("--repeat 0", {}, "1 to 1000"),
        ("--repeat 1001", {}, "1 to 1000"),
        ("--repeat 5x", {}, "'5x'"),
        ("--pattern zigzag", {}, "zigzag|random|stride"),
        ("--range 4K", {"MODEL_GPU_FAULT": "lazy"}, "did not follow the chain"),
        ("--range 4K", {"MODEL_GPU_FAULT": "frozen"}, "timer does not advance"),
        # The kernels of this driver do nothing.
        ("--range 4K", {"LD_LIBRARY_PATH": built("drivers/cuda")}, "did not follow the chain"),
    ],
)
def test_what_cannot_be_measured_is_refused_with_its_cause(flags, env, said):
    result = gputrace("latency", *flags.split(), env=model() | env)
    assert (result.returncode, result.stdout) == (2, "")
    assert [part for part in said.split("|") if part not in result.stderr] == [], result.stderr


def test_a_level_zero_device_is_measured_through_its_twin():
    env = model(MODEL_GPU_UUID_BYTE=0xA1, **LEVEL_ZERO)
    assert sweep("--device", "level_zero:1", "--range", "4K", env=env)["device"]["api"] == "cuda"


def test_a_gpu_is_preferred_to_a_cpu():
    assert sweep("--range", "4K", env=model(**POCL))["device"]["type"] == "gpu"


@pytest.mark.parametrize("pattern", ["random", "stride"])
def test_pocl_follows_the_chain_in_each_kind_of_memory(pattern):
    flags = "--device", "opencl:0", "--memory", "all", "--pattern", pattern, "--range", "8K"
    points = sweep(*flags, env=POCL)["points"]
    assert [each["memory"] for each in points][:3] == ["device", "pinned", "managed"]
    for point in points:
        assert 0 < point["ns_p5"] <= point["ns"] <= point["ns_p95"]
        assert (point["cycles"], point["clock_rate_mhz"]) == (None, None)


@pytest.mark.vendor
@pytest.mark.parametrize("architecture", [75, 80, 86, 87, 89, 90])
def test_the_ptx_assembles(tmp_path, architecture):
    source = tmp_path / "chase.ptx"
    latency("--range", "4K", env=model(MODEL_GPU_PTX=source))
    ptxas = CACHE / "ptxas/nvidia/cu13/bin/ptxas"
    result = run(ptxas, f"-arch=sm_{architecture}", "-Werror", "-v", source, cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    assert f"entry function 'chase' for 'sm_{architecture}'" in result.stderr
    assert " 0 bytes spill loads" in result.stderr
