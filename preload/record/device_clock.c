#include "preload/record/device_clock.h"

#include "preload/clock.h"

// The two clocks drift apart, so an anchor counts for a little less as it ages.
enum { AGEING = 1024 };

// Commands are collected at least this often, which bounds the error of `passed`.
enum { LONGEST_DELAY_NS = 50000000 };

static uint64_t device_ns_by(const struct device_clock *clock, struct clock_anchor anchor,
                             uint64_t tick) {
  return anchor.device_ns + (int64_t)((double)(int64_t)(tick - anchor.tick) * clock->ns_per_tick);
}

uint64_t host_tick_at_most(const struct device_clock *clock, uint64_t device_ns) {
  return clock->passed.tick +
         (int64_t)((double)(int64_t)(device_ns - clock->passed.device_ns) * clock->ticks_per_ns);
}

uint64_t device_ns_at_least(const struct device_clock *clock, uint64_t tick) {
  return device_ns_by(clock, clock->passed, tick);
}

uint64_t device_ns_at_most(const struct device_clock *clock, uint64_t tick) {
  uint64_t bound = device_ns_at_least(clock, tick) + LONGEST_DELAY_NS;
  uint64_t device_ns = device_ns_by(clock, clock->not_yet, tick);
  return (int64_t)(device_ns - bound) < 0 ? device_ns : bound;
}

void device_clock_passed(struct device_clock *clock, uint64_t device_ns, uint64_t tick) {
  clock->ticks_per_ns = (double)ticks_in_ms(1000) / 1e9;
  clock->ns_per_tick = 1 / clock->ticks_per_ns;
  int64_t age = (int64_t)(tick - clock->passed.tick);
  if (!clock->passed.tick || (int64_t)(tick - host_tick_at_most(clock, device_ns)) <= age / AGEING)
    clock->passed = (struct clock_anchor){device_ns, tick};
}

void device_clock_not_yet(struct device_clock *clock, uint64_t device_ns, uint64_t tick) {
  int64_t age = (int64_t)(device_ns - clock->not_yet.device_ns);
  if (!clock->not_yet.tick ||
      (int64_t)(device_ns - device_ns_by(clock, clock->not_yet, tick)) <= age / AGEING)
    clock->not_yet = (struct clock_anchor){device_ns, tick};
}
