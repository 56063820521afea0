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
  struct clock_anchor passed;  // the tick came as soon after the time as any that was seen
  struct clock_anchor not_yet; // and this one as shortly before
  double ticks_per_ns, ns_per_tick;
};

// By `tick`, the device's clock had passed `device_ns`. Call this one first.
void device_clock_passed(struct device_clock *clock, uint64_t device_ns, uint64_t tick);
void device_clock_not_yet(struct device_clock *clock, uint64_t device_ns, uint64_t tick);

// Each errs to the side that its name says, by the least delay that has been seen.
uint64_t device_ns_at_least(const struct device_clock *clock, uint64_t tick);
uint64_t device_ns_at_most(const struct device_clock *clock, uint64_t tick);
uint64_t host_tick_at_most(const struct device_clock *clock, uint64_t device_ns);
