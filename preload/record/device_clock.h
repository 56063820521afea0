// Relates a device's clock to the host's ticks, from two facts: a command is reported only after it
// has ended, and it starts only after it was submitted.
#pragma once

#include <stdint.h>

// A device's time, and a tick at about the same moment.
struct clock_anchor {
  uint64_t device_ns, tick;
};

// Zeroed, it knows nothing.
struct device_clock {
  // The tightest pairs seen in which the tick came after the device's time, and before it.
  struct clock_anchor passed, not_yet;
  double ticks_per_ns, ns_per_tick;
};

// Notes that by `tick` the device's clock had passed `device_ns`. Call it before
// device_clock_not_yet.
void device_clock_passed(struct device_clock *clock, uint64_t device_ns, uint64_t tick);
void device_clock_not_yet(struct device_clock *clock, uint64_t device_ns, uint64_t tick);

// Conversions between the clocks. Each gives the bound that its name says, which is off by the
// least delay that has been seen.
uint64_t device_ns_at_least(const struct device_clock *clock, uint64_t tick);
uint64_t device_ns_at_most(const struct device_clock *clock, uint64_t tick);
uint64_t host_tick_at_most(const struct device_clock *clock, uint64_t device_ns);
