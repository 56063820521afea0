// When a device was busy and when it was idle, and which sites its idle time belongs to.
#pragma once

#include "preload/record/commands.h"

// Device time that is gathered before it goes to the history, so that a run of short commands makes
// one entry there.
struct device_span {
  struct device *device;
  uint64_t start_ns, end_ns;
  struct device_sums {
    uint64_t command_ns, kernel_ns; // the commands' own lengths
    uint64_t active_ns, busy_ns;    // what the commands add to the device's active and busy time
  } sampled, unsampled;
};

// These take a timed command that ran on a device. Hold the lock of completions.c.
void device_activity_add(struct device_span *span, const struct completion *completion);
void device_span_flush(struct device_span *span);
