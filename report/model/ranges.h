// The ranges that a program marks.
#pragma once

#include <stdint.h>

struct range_row {
  const char *name;
  uint64_t count, kernel_submissions, bytes_transferred, bytes_allocated;
  double time_ms;
  double device_ms, median_ms, p95_ms; // NAN if unknown
  struct histogram *durations;
};

struct report;

// After the last profile.
void settle_ranges(struct report *report);
