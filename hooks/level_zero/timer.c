#include "hooks/level_zero/timer.h"

#include <time.h>

#include "level_zero_functions.h"
#include "preload/clock.h"

// No timer is as slow as 100 kHz, so a smaller resolution is in nanoseconds a tick. Old drivers
// answer in that unit whichever is asked for.
enum { LEAST_HERTZ = 100000 };

// Where a device's first command is put, in ticks: above 0, since an earlier one may be read later.
static const int64_t origin = INT64_C(1) << 40;
static const int64_t no_lead = INT64_MAX;
static const double slack_ns = 1e6;

void timer_open(struct timer *timer, ze_device_handle_t device) {
  timer->lead = no_lead;
  type_of_zeDeviceGetProperties *get = REAL_zeDeviceGetProperties;
  ze_device_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2};
  if (!get) return;
  if (get(device, &properties)) {
    properties = (ze_device_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (get(device, &properties)) return;
  }
  double resolution = (double)properties.timerResolution;
  if (!properties.timerResolution) return;
  timer->ns_per_tick = resolution < LEAST_HERTZ ? resolution : 1e9 / resolution;
  timer->ticks_per_ns = 1 / timer->ns_per_tick;
  // Keeping to 48 bits leaves room to unwrap in, and still covers days.
  uint32_t bits = properties.kernelTimestampValidBits;
  timer->mask = (UINT64_C(1) << (bits && bits < 48 ? bits : 48)) - 1;
}

SLOW_PATH static void read_host_clocks(struct timer_state *state) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  state->tick = ticks_now();
  state->expiry_tick = state->tick + ticks_in_ms(100);
  state->ns = (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
  state->ns_per_tick = 1e9 / (double)ticks_in_ms(1000);
}

static double ns_between(const struct timer_state *state, uint64_t from_tick, uint64_t to_tick) {
  return (double)(int64_t)(to_tick - from_tick) * state->ns_per_tick;
}

// The value nearest to `estimate` that has these low bits.
static int64_t nearest(uint64_t low_bits, uint64_t mask, int64_t estimate) {
  uint64_t ahead = (low_bits - (uint64_t)estimate) & mask;
  return estimate + (int64_t)ahead - (ahead > mask / 2 ? (int64_t)mask + 1 : 0);
}

// A command starts soon after it is submitted, or soon after the one before it. The host's clock
// thus tells how often the device's has wrapped while it was idle.
static int64_t unwrap(struct timer *timer, uint64_t start, int64_t submitted, int64_t last_end) {
  int64_t lead = atomic_load_explicit(&timer->lead, memory_order_relaxed);
  if (UNLIKELY(lead == no_lead)) {
    int64_t first = origin + (int64_t)((start - (uint64_t)origin) & timer->mask);
    if (atomic_compare_exchange_strong(&timer->lead, &lead, first - submitted)) return first;
  }
  int64_t earliest = submitted + lead;
  int64_t unwrapped = nearest(start, timer->mask, earliest > last_end ? earliest : last_end);
  if (unwrapped < earliest)
    atomic_store_explicit(&timer->lead, unwrapped - submitted, memory_order_relaxed);
  return unwrapped;
}

static int64_t in_ns(const struct timer *timer, int64_t ticks) {
  return (int64_t)((double)ticks * timer->ns_per_tick +
                   0.5); // NOLINT(bugprone-incorrect-roundings)
}

void timer_convert(struct timer *timer, struct timer_state *state, ze_kernel_timestamp_data_t stamp,
                   struct completion *completion) {
  if (!timer->mask || !(stamp.kernelStart | stamp.kernelEnd)) return;
  uint64_t tick = completion->submission.tick;
  if (UNLIKELY(tick >= state->expiry_tick)) read_host_clocks(state);
  int64_t length = (int64_t)((stamp.kernelEnd - stamp.kernelStart) & timer->mask);
  // Reversed stamps look like nearly a whole period, and a missing one like the moment of a wrap.
  // Either is believed only if there was time for such a command.
  bool doubtful = length > (int64_t)(timer->mask / 2) || !stamp.kernelStart || !stamp.kernelEnd;
  if (UNLIKELY(doubtful) &&
      (double)length * timer->ns_per_tick > ns_between(state, tick, ticks_now()) + slack_ns)
    return;
  int64_t submitted =
      (int64_t)((state->ns + ns_between(state, state->tick, tick)) * timer->ticks_per_ns);
  int64_t start = unwrap(timer, stamp.kernelStart, submitted, state->last_end);
  state->last_end = start + length;
  completion->start_ns = in_ns(timer, start);
  completion->end_ns = completion->start_ns + in_ns(timer, length);
}
