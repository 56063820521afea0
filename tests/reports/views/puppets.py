"""Runs puppet.c, which a test steps by hand."""

import subprocess
import time
from contextlib import contextmanager

from harness import PRELOAD, built, environment, report_of

PUPPET = built("reports/views/puppet")


class Puppet:
    def __init__(self, process, directory):
        self.process, self.directory = process, directory

    def say(self, line):
        print(line, file=self.process.stdin, flush=True)

    def do(self, *lines):
        for line in lines:
            self.say(line)
            assert self.process.stdout.readline() == "done\n"

    def block(self):
        self.say("block")
        self.await_report(lambda report: report["in_progress"])

    def await_report(self, is_ready):
        deadline = time.monotonic() + 60
        while not is_ready(report_of(self.directory)):
            assert time.monotonic() < deadline
            time.sleep(0.1)

    def settle(self):
        """Commands are collected a little after they finish."""
        self.await_report(
            lambda report: all(
                each["timed"] == each["count"] for each in report["kernels"] + report["transfers"]
            )
        )

    @property
    def profile(self):
        (path,) = self.directory.glob("*.gputrace")
        return path


@contextmanager
def running_puppet(directory, **variables):
    env = environment({"LD_PRELOAD": PRELOAD, "GPUTRACE_DIR": directory} | variables)
    pipe = subprocess.PIPE
    with subprocess.Popen([PUPPET], env=env, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            puppet = Puppet(process, directory)
            puppet.do("nothing")
            yield puppet
        finally:
            process.kill()
