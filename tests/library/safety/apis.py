"""The scenario program of each API, and the driver that it runs on."""

import subprocess
from dataclasses import dataclass

from harness import PRELOAD, built, environment


@dataclass
class Api:
    name: str
    env: dict

    @property
    def program(self):
        return built(f"library/safety/on_{self.name}")

    def start(self, directory, *arguments, env=None, prefix=()):
        """Returns once the traced program has printed its first line."""
        variables = self.env | {"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": directory} | (env or {})
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command = [*prefix, self.program, *arguments]
        process = subprocess.Popen(command, env=environment(variables), text=True, **pipes)
        assert process.stdout.readline() == "\n", process.communicate()
        return process


# These scenarios need any kernel name, forks and speed, which PoCL does not give.
OPENCL = Api("opencl", {"OCL_ICD_VENDORS": built("drivers/libinstant.so")})
APIS = {
    "opencl": OPENCL,
    "cuda": Api("cuda", {}),
    "level_zero": Api(
        "level_zero", {"ZE_ENABLE_ALT_DRIVERS": built("drivers/level_zero/libze_test_driver.so")}
    ),
}
ON_NETWORK = {"LD_PRELOAD": f"{PRELOAD} {built('library/safety/libnetwork_filesystem.so')}"}


def jobs_in(figures):
    """How many of the scenarios' small jobs a process or a total holds."""
    memory = figures["memory"]
    jobs = memory["total_allocations"]
    assert (memory["bytes_allocated"], memory["kernel_submissions"]) == (1000 * jobs, 3 * jobs)
    return jobs


def warnings_in(stderr):
    """The lines before the summary, which has a verdict and then names the process."""
    lines = stderr.splitlines()
    return lines[: next((at - 1 for at, line in enumerate(lines) if "(pid " in line), len(lines))]
