import json
import os
import re
from pathlib import Path

import pytest

from apis.python.interpreters import ENVIRONMENT, on_every_version, python_frames

pytestmark = pytest.mark.timed

PROGRAMS = Path(__file__).parent / "programs"
STATES = {
    "compute": {"running", "runnable"},
    "sleep": {"sleeping"},
    "read": {"io"},
    "lock": {"lock"},
}
SOAK_SECONDS = float(os.environ.get("SOAK_SECONDS", "2"))

# For each function of churn.py's generation 0: its lines, and the line from which it is called.
GENERATED = {
    "<module>": ({0, 1, 2, 4, 6, 10}, None),
    "outer": ({6, 7, 8, 9}, 10),
    "left": ({2, 3}, 8),
    "right": ({4, 5}, 9),
    "<genexpr>": ({3}, 3),
}


@on_every_version
def test_phases_are_sampled_within_five_points(trace, python):
    traced = trace(python, PROGRAMS / "phases.py", 4, env=ENVIRONMENT)
    seconds = json.loads(traced.stdout)
    for phase, states in STATES.items():
        sampled_ms = sum(
            each["time_ms"]
            for each in traced.report["host_samples"]
            if each["state"] in states and phase in [frame["function"] for frame in each["stack"]]
        )
        assert sampled_ms == pytest.approx(1000 * seconds[phase], abs=50 * sum(seconds.values()))


@on_every_version
def test_churn_of_code_and_threads_gives_no_wrong_line(trace, python):
    report = trace(python, PROGRAMS / "churn.py", SOAK_SECONDS, env=ENVIRONMENT).report
    checked = 0
    for sample in report["host_samples"]:
        frames = [
            each for each in python_frames(sample["stack"]) if re.fullmatch(r"<\d+>", each["file"])
        ]
        assert len({frame["file"] for frame in frames}) <= 1, frames
        for frame, caller in zip(frames, [*frames[1:], None]):
            generation = int(frame["file"][1:-1])
            name = frame["function"].rpartition(".")[2].removesuffix(f"_{generation}")
            own_lines, called_from = GENERATED[name]
            # A module's first instruction is on no line, or on its first.
            assert (
                not frame["line"]
                or {frame["line"] - generation} <= own_lines
                or (name == "<module>" and frame["line"] == 1)
            ), frames
            assert not caller or caller["line"] - generation == called_from, frames
            checked += 1
    assert checked
