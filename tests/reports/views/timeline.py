"""Reads an exported trace."""

import json
from collections import Counter, defaultdict
from decimal import Decimal

from harness import gputrace


def end_of(event):
    return event["ts"] + event["dur"]


class Timeline:
    def __init__(self, *paths):
        result = gputrace("report", *paths, "--format", "trace")
        assert result.returncode == 0, result.stderr
        self.text, self.notices = result.stdout, result.stderr
        self.events = json.loads(self.text, parse_float=Decimal)["traceEvents"]
        self.slices = sorted(self.where(ph="X"), key=lambda each: (each["ts"], -each["dur"]))
        self.gaps = {event["name"] for event in self.where(cat="gap")}
        self.track_names = {
            (event["pid"], event["tid"]): event["args"]["name"]
            for event in self.where(name="thread_name", ph="M")
        }

    def where(self, **wanted):
        return [event for event in self.events if wanted.items() <= event.items()]

    def counts(self, category):
        return Counter(event["name"] for event in self.where(cat=category))

    def track_of(self, event):
        return self.track_names[event["pid"], event["tid"]]

    @property
    def arrows(self):
        """Pairs of a call and its command."""
        calls = {call["bind_id"]: call for call in self.where(flow_out=True)}
        commands = self.where(flow_in=True)
        return [(calls[each["bind_id"]], each) for each in commands if each["bind_id"] in calls]

    def check(self):
        """What viewers rely on: slices of one track nest, and arrows point forwards."""
        open_ends = defaultdict(list)
        for event in self.slices:
            ends = open_ends[event["pid"], event["tid"]]
            while ends and ends[-1] <= event["ts"]:
                ends.pop()
            is_command = event["cat"] in ("kernel", "transfer")
            assert not ends or (end_of(event) <= ends[-1] and not is_command), event
            assert event["dur"] >= 0 and self.track_of(event)
            ends.append(end_of(event))
        assert all(call["ts"] < command["ts"] for call, command in self.arrows)
        return self
