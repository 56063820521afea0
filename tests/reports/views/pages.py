"""What the tests of the HTML report share."""

import os

from harness import built, gputrace

SOLVER, NAMES = built("reports/views/solver"), built("reports/views/names")

# As the program gives them, and as they must be shown.
HOSTILE_NAMES = {
    name: name
    for name in (
        "</script><script>window.broken = 1</script>",
        "<img src=x onerror='window.broken = 1'>",
        "<!--<script>",
        '/*SCRIPT*/"\\&amp;\u2028核',
        "__proto__",
    )
} | {os.fsdecode(b"bad\xff"): r"bad\xff", "_Z4scanIfEvPT_": "void scan<float>(float*)"}


def page_of(directory):
    path = directory.with_suffix(".html")
    result = gputrace("report", directory, "-o", path)
    assert result.returncode == 0, result.stderr
    return path
