"""What becomes of activity records. The real cuptiActivityGetNextRecord reads every buffer."""

import re
import struct

import pytest

from apis.cupti.rig import RELEASES, real_cupti, script, timed_kernels, variables
from harness import CACHE, ROOT, row, run

pytestmark = pytest.mark.timed

EVERY_KIND = """
use_device(1)
far = allocate(64)
use_device(0)
near, other, host = allocate(64), allocate(64), bytes(64)
launch("_Z5scalePfi", 3)
call("cuMemcpyHtoD_v2", near, host, c_size_t(1))
call("cuMemcpyDtoH_v2", host, near, c_size_t(2))
call("cuMemcpy", other, near, c_size_t(4))
call("cuMemcpy", far, near, c_size_t(8))
call("cuMemsetD8_v2", near, 0, c_size_t(16))
launch("last")
"""

START = 1_700_000_000_000_000_000


def kernel(name, start, end, device=0):
    return struct.pack("<I12xQQ8xI", 10, start, end, device), name


def copy(kind, size, count=1):
    return struct.pack("<IB3xQQQ56xQ", 1, kind, size, START, START + 6000, count), None


def with_records(*buffers):
    return script(f"use_device(); allocate(1)\nfor each in {buffers!r}: add_records(each)")


# From 13.2 on, CUPTI reads no buffer without NVIDIA's own driver.
@pytest.mark.parametrize("release", RELEASES[:-2])
def test_each_kind_of_command_is_timed_in_the_row_of_its_submission(trace, release):
    result = trace(*script(EVERY_KIND), env=variables(STAND_IN_CUPTI_REAL=real_cupti(release)))
    report = result.report
    assert [(k["name"], k["count"], k["timed"], k["time_ms"]) for k in report["kernels"]] == [
        ("scale(float*, int)", 3, 3, pytest.approx(0.003)),
        ("last", 1, 1, pytest.approx(0.001)),
    ]
    assert {t["direction"]: (t["count"], t["bytes"], t["timed"]) for t in report["transfers"]} == {
        "host_to_device": (1, 1, 1),
        "device_to_host": (1, 2, 1),
        "device_to_device": (1, 4, 1),
        "peer": (1, 8, 1),
        "fill": (1, 16, 1),
    }
    assert report["total"]["sync"]["average_bandwidth_gbs"] == pytest.approx(15 / 4000)
    assert row(report["devices"], device_id=0)["busy_ms"] == pytest.approx(0.004)
    assert not result.gaps


def test_what_a_graph_holds_counts_at_each_run(trace):
    program = """
    use_device()
    stream, memory, graph = made_by("cuStreamCreate", 0), allocate(64), c_void_p()
    launch("node", stream=stream)
    call("cuStreamBeginCapture_v2", stream, 0)
    launch("node", 2, stream)
    call("cuMemcpyHtoDAsync_v2", memory, bytes(64), c_size_t(64), stream)
    call("cuStreamEndCapture", stream, byref(graph))
    executable = made_by("cuGraphInstantiateWithFlags", graph, c_size_t(0))
    for _ in range(5):
        call("cuGraphLaunch", executable, stream)
    """
    report = trace(*script(program), env=variables()).report
    assert row(report["kernels"], name="node", count=11, timed=11)
    assert row(report["transfers"], direction="host_to_device", count=5, bytes=320, timed=5)
    assert report["total"]["execution"]["graph_launches"] == 5


@pytest.mark.parametrize("how", ["twice", "kernel"])
def test_a_graphs_copy_within_a_device_counts_once(trace, how):
    program = """
    use_device()
    stream, graph = made_by("cuStreamCreate", 0), c_void_p()
    source, target = allocate(64), allocate(64)
    call("cuStreamBeginCapture_v2", stream, 0)
    call("cuMemcpyDtoDAsync_v2", target, source, c_size_t(64), stream)
    call("cuStreamEndCapture", stream, byref(graph))
    executable = made_by("cuGraphInstantiateWithFlags", graph, c_size_t(0))
    for _ in range(5):
        call("cuGraphLaunch", executable, stream)
    """
    report = trace(*script(program), env=variables(STAND_IN_CUPTI_GRAPH_COPIES=how)).report
    copies = row(report["transfers"], direction="device_to_device", count=5, bytes=320, timed=5)
    assert (copies["time_ms"], report["kernels"]) == (pytest.approx(0.005), [])


def test_threads_and_devices_fill_many_buffers(trace):
    program = """
    import threading
    def work(device):
        use_device(device)
        launch(f"on{device}", 4000)
    threads = [threading.Thread(target=work, args=[i % 2]) for i in range(4)]
    for thread in threads: thread.start()
    """
    result = trace(*script(program), env=variables())
    assert timed_kernels(result) == {"on0": 8000, "on1": 8000}
    assert [device["busy_ms"] for device in result.report["devices"]] == pytest.approx([8, 8])


def test_overlaps_count_once_whatever_the_order_of_records(trace):
    spans = [(5000, 9000), (0, 2000), (1000, 3000), (6000, 7000)]
    records = [kernel("k", START + start, START + end) for start, end in spans]
    report = trace(*with_records(records), env=variables()).report
    assert report["kernels"][0]["time_ms"] == pytest.approx(0.009)
    assert row(report["devices"], device_id=0)["busy_ms"] == pytest.approx(0.007)


def test_a_name_at_the_address_of_an_earlier_one_is_not_taken_for_it(trace):
    raw, _ = kernel("", START, START + 2)
    program = f"""
    use_device(); allocate(1)
    name = ctypes.create_string_buffer(8)
    for name.value in b"earlier", b"later":
        stand_in().stand_in_add({raw!r}, c_size_t({len(raw)}), name)
        stand_in().cuptiActivityFlushAll(0)
    """
    assert timed_kernels(trace(*script(program), env=variables())) == {"earlier": 1, "later": 1}


def test_odd_records_spoil_nothing(trace):
    records = [
        kernel("no times", 0, 0),
        kernel("reversed", START + 5, START),
        kernel(None, START, START + 2),
        kernel("on no device", START, START + 2, device=0xFFFFFFFF),
        copy(kind=0, size=1),
        (struct.pack("<I", 17), None),  # CUPTI's account of its own overhead
        kernel("plain", START, START + 2),
    ]
    result = trace(*with_records(records), env=variables())
    timed = {"no times": 0, "reversed": 0, "(unnamed)": 1, "on no device": 1, "plain": 1}
    assert timed_kernels(result) == timed
    assert result.report["total"]["execution"]["total_kernel_executions"] == 5
    assert result.gaps == {"untimed_commands"}


def test_copies_with_arrays_have_their_direction(trace):
    report = trace(*with_records([copy(kind, 1) for kind in range(1, 11)]), env=variables()).report
    assert {each["direction"]: each["timed"] for each in report["transfers"]} == {
        "host_to_device": 2,
        "device_to_host": 2,
        "device_to_device": 4,
        "host_to_host": 1,
        "peer": 1,
    }


@pytest.mark.parametrize(("version", "copies"), [(24, 1), (26, 3), (130001, 3)])
def test_a_record_covers_a_batch_only_where_cupti_has_the_field(trace, version, copies):
    env = variables(STAND_IN_CUPTI_VERSION=version)
    report = trace(*with_records([copy(1, 300, count=3)]), env=env).report
    assert row(report["transfers"], timed=copies)["time_ms"] == pytest.approx(0.006)


def test_dropped_records_are_a_gap(trace):
    result = trace(*script("use_device(); launch(); stand_in().stand_in_drop(2)"), env=variables())
    assert result.gaps == {"cupti_dropped_records"}


def test_a_record_that_cupti_cannot_step_over_is_a_gap(trace):
    records = [kernel("before", START, START + 2), (bytes(8), None), kernel("after", START, START)]
    result = trace(*with_records(records), env=variables())
    assert (timed_kernels(result), result.gaps) == ({"before": 1}, {"cupti_dropped_records"})


COMMON_FIELDS = ["start", "end", "deviceId", "streamId", "graphNodeId"]
FIELDS = {
    "Kernel": ["name"],
    "Memcpy": ["copyKind", "bytes", "copyCount"],
    "MemcpyPtoP": ["bytes", "srcDeviceId", "dstDeviceId"],
    "Memset": ["bytes"],
}


def offsets(include, types, folder):
    """Of the fields that we read, in the given version of each kind of record."""
    lines = [
        f'printf("{kind}.{field} %zu\\n", offsetof(CUpti_Activity{kind}{version}, {field}));'
        for kind, version in types.items()
        for field in COMMON_FIELDS + FIELDS[kind]
        if field != "copyCount" or version >= 6
    ]
    source = f"#include <cupti_activity.h>\n#include <stdio.h>\nint main() {{{''.join(lines)}}}"
    options = ["-w", "-include", "stddef.h", f"-I{include}", f"-I{CACHE}/cuda/include"]
    compiled = run("cc", *options, "-xc", "-", "-o", folder / "offsets", input=source)
    assert compiled.returncode == 0, compiled.stderr
    return set(run(folder / "offsets").stdout.splitlines())


def newest_types(text):
    return {kind: max(map(int, re.findall(rf"Activity{kind}(\d+)\b", text))) for kind in FIELDS}


@pytest.mark.parametrize("release", RELEASES)
def test_each_release_has_our_fields_where_we_read_them(release, tmp_path):
    include = real_cupti(release).parent.parent / "include"
    theirs = offsets(include, newest_types((include / "cupti_activity.h").read_text()), tmp_path)
    used = newest_types((ROOT / "hooks/cuda/cupti/records.c").read_text())
    ours = offsets(CACHE / "cuda/include", used, tmp_path)
    assert ours - theirs == ({"Memcpy.copyCount 88"} if release in ("11.8", "12.6") else set())
