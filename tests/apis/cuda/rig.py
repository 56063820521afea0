"""Runs programs on the test driver, and compares a report with the driver's own tally."""

from harness import built, line_of

DRIVER = built("drivers/cuda")
OLD_DRIVER = {"LD_LIBRARY_PATH": DRIVER / "old", "TEST_CUDA_VERSION": 12020}
ON_TEST_DRIVER = {"LD_LIBRARY_PATH": DRIVER, "GPUTRACE_DEVICE_TIME": "off"}
COPIES = ("host_to_device", "device_to_host", "device_to_device", "peer", "host_to_host")
MEMORY_FIELDS = [
    "total_allocations",
    "bytes_allocated",
    "total_deallocations",
    "bytes_deallocated",
    "usm_allocations",
    "device_memory_used",
    "host_memory_used",
    "shared_memory_used",
    "queue_operations",
]


def calls(report, field="count"):
    return {each["name"]: each[field] for each in report["calls"] if each[field]}


def launches(report):
    return {each["name"]: each["count"] for each in report["kernels"]}


def kernel_ms(tally):
    return sum(each["time_ms"] for each in tally["kernel_times"].values())


def line_at(report, source, marker):
    """The sums over the rows of `lines` whose first frame is the marked line."""
    number = line_of(source, marker)
    rows = [each for each in report["lines"] if each["stack"][0]["line"] == number]
    assert rows, f"no row for line {number}"
    return {key: sum(each[key] for each in rows) for key in ("device_ms", "idle_before_ms")}


def findings(report, rule):
    return [each for each in report["findings"] if each["rule"] == rule]


def cuda_gaps(report):
    return {gap["code"] for gap in report["gaps"] if gap["code"].startswith("cuda_")}


def device_bytes(report):
    """The live bytes of kind device, by ordinal."""
    live = [0, 0]
    for each in report["allocations"]:
        if each["kind"] == "device":
            live[report["devices"][each["device"]]["device_id"]] += each["live_bytes"]
    return live


def assert_matches_tally(report, tally, peaks=True, own_events=False):
    """With own_events, the program records none, so all that the driver saw are gputrace's."""
    if own_events:
        operations = tally["queue_operations"] - tally["event_signals"]
        tally = tally | {"queue_operations": operations, "event_signals": 0}
    memory, execution, sync = (
        report["apis"]["cuda"][key] for key in ("memory", "execution", "sync")
    )
    assert {key: memory[key] for key in MEMORY_FIELDS} == {key: tally[key] for key in MEMORY_FIELDS}
    assert device_bytes(report) == tally["device_bytes"]
    if peaks:
        assert memory["peak_memory_usage"] == tally["peak_memory_usage"]
        assert execution["gpu_memory_usage"] == tally["gpu_memory_usage"]

    assert launches(report) == {name: count for name, count in tally["kernels"].items() if count}
    assert memory["kernel_submissions"] == sum(tally["kernels"].values())
    assert execution["graph_launches"] == tally["graph_launches"]

    transfers = tally["transfers"]
    reported = {each["direction"]: [each["count"], each["bytes"]] for each in report["transfers"]}
    assert reported == {direction: each for direction, each in transfers.items() if each[0]}
    assert memory["memory_transfers"] == sum(transfers[each][0] for each in COPIES)
    assert sync["total_bytes_transferred"] == sum(transfers[each][1] for each in COPIES)
    assert sync["cross_gpu_transfers"] == transfers["peer"][0] + tally["crossing_prefetches"]

    assert sync["host_waits"] == tally["host_waits"]
    assert sync["barrier_waits"] == tally["host_waits"] + tally["queued_waits"]
    assert sync["event_signals"] == tally["event_signals"]
    assert tally["wrong_handles"] == 0
    assert not cuda_gaps(report)
