"""Starts jobs on this machine, watches their reports, and kills them."""

import contextlib
import os
import signal
import subprocess
import time

from harness import environment, gputrace, report_of

TIMEOUT_S = 90

# On this machine alone: loopback and shared memory.
LAUNCHERS = {
    "mpich": "env UCX_TLS=self,sm mpirun.mpich -launcher fork -hosts 127.0.0.1",
    "openmpi": "mpirun.openmpi --allow-run-as-root --oversubscribe --host localhost:4"
    " --bind-to none"
    " --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --mca mpi_yield_when_idle 1",
}


def findings(report, rule):
    return [each for each in report["findings"] if each["rule"] == rule]


def await_report(directory, is_ready):
    deadline, report = time.monotonic() + TIMEOUT_S, None
    while time.monotonic() < deadline:
        time.sleep(0.5)
        if any(directory.glob("*.gputrace")) and is_ready(report := report_of(directory)):
            return report
    raise AssertionError(gputrace("report", directory).stdout)


def live_and_killed(command, directory, is_ready, env=None):
    """The first live report that is ready, and the report after SIGKILL to every rank."""
    words = [str(word) for word in command]
    with subprocess.Popen(words, env=environment(env), stdin=subprocess.DEVNULL) as launcher:
        try:
            live = await_report(directory, is_ready)
            time.sleep(0.6)  # a killed process's time ends at its last heartbeat
            for process in live["processes"]:
                with contextlib.suppress(ProcessLookupError):  # the launcher was quicker
                    os.kill(process["pid"], signal.SIGKILL)
        finally:
            launcher.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                launcher.wait(5)
            launcher.kill()  # Open MPI's can hang when its ranks die in MPI_Finalize
    return live, await_report(
        directory, lambda report: all(each["state"] != "running" for each in report["processes"])
    )
