"""Costs that must not grow with what the program has done before, as ratios within one run."""

import os
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import built, gputrace, run, trace_into
from library.safety.apis import APIS, OPENCL

QUIET = {"GPUTRACE_SUMMARY": "off"}


def cpu_seconds(action: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def later_over_earlier(directory: Path, api: str, *arguments: object) -> float:
    """The scenario prints its cost before and after it has done something."""
    traced = trace_into(directory, APIS[api].program, *arguments, env=APIS[api].env | QUIET)
    earlier, later = map(float, traced.stdout.split())
    return later / earlier


def short_threads(directory: Path) -> float:
    command = OPENCL.program, "many_threads_in_turn", 10_000
    traced = cpu_seconds(lambda: trace_into(directory, *command, env=OPENCL.env | QUIET))
    return traced / cpu_seconds(lambda: run(*command, env=OPENCL.env))


def top_per_file(directory: Path) -> float:
    (profile,) = trace_into(directory, OPENCL.program, "returns", env=OPENCL.env).profiles

    def each_of(count: int) -> float:
        (many := directory / str(count)).mkdir()
        for number in range(count):
            os.link(profile, many / f"{number}.gputrace")
        return cpu_seconds(lambda: gputrace("top", "--once", many)) / count

    return each_of(40_000) / each_of(5_000)


def main() -> None:
    plugin = built("library/safety/libplugin_of_1000.so")
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        ratios = {
            "an allocation after an unload, over one before": later_over_earlier(
                root / "unload", "opencl", "times_around_an_unload", plugin
            ),
            "a module's end after 100,000 allocations, over one before": later_over_earlier(
                root / "module", "level_zero", "times_around_many_allocations"
            ),
            "a short-lived thread, over an untraced one": short_threads(root / "threads"),
            "top for each of 40,000 files, over each of 5,000": top_per_file(root / "top"),
        }
    for what, ratio in ratios.items():
        print(f"{ratio:6.2f}  {what}")


if __name__ == "__main__":
    main()
