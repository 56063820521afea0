// Turns a device's kernel timestamps, which wrap within minutes, into nanoseconds that do not.
#pragma once

#include "hooks/level_zero/vendor.h"
#include "preload/record/commands.h"

struct timer {
  double ns_per_tick, ticks_per_ns; // 0 if the driver does not say
  uint64_t mask;
  // The least seen of a command's start less the time of its submission, in unwrapped device
  // ticks: how far the device's clock is ahead of the host's.
  _Atomic int64_t lead;
};

void timer_open(struct timer *timer, ze_device_handle_t device);

// What one list keeps from command to command. It starts as zero.
struct timer_state {
  int64_t last_end;
  // A recent reading of the host's two clocks, and the tick from which it is out of date.
  uint64_t tick, expiry_tick;
  double ns, ns_per_tick;
};

// Fills in the times of a completion that has its submission, unless the stamp makes no sense.
void timer_convert(struct timer *timer, struct timer_state *state, ze_kernel_timestamp_data_t stamp,
                   struct completion *completion);
