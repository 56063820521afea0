// Searches stretches of time that are in order and do not overlap.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The search starts at the newest, since a late command is seldom very late.
static inline size_t first_ending_after(const uint64_t *first_end, size_t stride, size_t count,
                                        uint64_t time) {
  size_t high = count, step = 1;
  for (; step <= high && first_end[(high - step) * stride] > time; step *= 2) high -= step;
  size_t low = step <= high ? high - step + 1 : 0;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (first_end[middle * stride] > time)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

// For an array of any struct that has an `end`.
#define FIRST_ENDING_AFTER(stretches, count, time)                                                 \
  first_ending_after(&(stretches)->end, sizeof *(stretches) / sizeof(uint64_t), count, time)
