// Maps a device's timestamps to the host's time. No API relates the two clocks cheaply, but a
// command cannot start before its call. So each command gives a lower bound on the offset between
// the clocks, and the greatest bound is taken, allowing for slow drift.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { CLOCK_WINDOWS = 512 };

// Zeroed at first. Give it every command with trace_clock_cover, then those whose call is known
// with trace_clock_bound, and then settle it.
struct trace_clock {
  uint64_t first_ns, last_ns;
  bool is_covered, is_bounded;
  double offsets[CLOCK_WINDOWS + 1]; // host time minus the device time since first_ns
};

void trace_clock_cover(struct trace_clock *clock, uint64_t start_ns, uint64_t end_ns);
void trace_clock_bound(struct trace_clock *clock, uint64_t start_ns, double call_host_ns);
void trace_clock_settle(struct trace_clock *clock);

// Replaces all bounds, where the host's time at first_ns is known.
void trace_clock_pin(struct trace_clock *clock, double first_host_ns);

double trace_clock_to_host(const struct trace_clock *clock, uint64_t ns);
