"""What the HIP tests share."""

from collections import Counter

from harness import CACHE, run

EXACT = {"GPUTRACE_DEVICE_TIME": "exact"}
# Those of HIP 7.1, which Triton's wheel carries.
NEWEST_HEADERS = CACHE / "pytorch-new/site-packages/triton/backends/amd/include"


def must(*command):
    result = run(*command, env={"HIP_PLATFORM": "amd"})
    assert result.returncode == 0, result.stderr
    return result.stdout


def host_flags(headers):
    return ["-D__HIP_PLATFORM_AMD__", f"-I{headers}", "-w"]


def books_of(report):
    """In the form of books.h."""
    books = Counter(frees=report["total"]["memory"]["total_deallocations"])
    books.update({f"call {each['name']}": each["count"] for each in report["calls"]})
    for each in report["kernels"]:
        books[f"kernel {each['name']}"] += each["count"]
    for each in report["transfers"] + report["allocations"]:
        what = each.get("direction") or each["kind"]
        books.update({f"count {what}": each["count"], f"bytes {what}": each["bytes"]})
    return dict(books)
