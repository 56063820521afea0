"""A seeded random program agrees with the report on every count and byte, by each route."""

from collections import Counter

import pytest

from apis.cuda.rig import assert_matches_tally, calls
from harness import built

ROUTES = ["linked", "dlsym", "cuGetProcAddress", "cuGetProcAddress_v2"]


@pytest.mark.parametrize("stream", ["legacy", "per_thread"])
@pytest.mark.parametrize("route", ROUTES)
def test_random_program(on_driver, route, stream):
    program = built("apis/cuda/random_linked" if route == "linked" else "apis/cuda/random_loading")
    seed = 2 * ROUTES.index(route) + (stream == "legacy")
    traced = on_driver(program, route, stream, seed, 12000, tallied=True)
    assert_matches_tally(traced.report, traced.tally)

    made = Counter()
    for name, count in map(str.split, traced.stdout.splitlines()):
        assert int(count), f"the program never called a version of {name}"
        made[name] += int(count)
    del made["cuCtxSetCurrent"]
    reported = calls(traced.report)
    assert ("cuGetProcAddress" in reported) == route.startswith("cuGetProcAddress")
    reported.pop("cuGetProcAddress", None)
    assert reported == made
    assert not calls(traced.report, "errors")


def test_options_change_no_count(on_driver):
    options = {"GPUTRACE_HASH_COPIES": 1, "GPUTRACE_STACKS": "all", "GPUTRACE_TIMELINE": "1M"}
    program = built("apis/cuda/random_linked")
    traced = on_driver(program, "linked", "legacy", 99, 4000, env=options, tallied=True)
    assert_matches_tally(traced.report, traced.tally)
