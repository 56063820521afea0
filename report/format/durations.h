// A histogram of durations, for their median and other quantiles. Its buckets are 3 to 6% wide.
#pragma once

#include "report/format/profile.h"

enum {
  DURATION_STEP_BITS = 4, // 16 buckets for each power of two
  DURATION_LEAST_BITS = 6,
  DURATION_BUCKETS = 504, // so they reach from 64 to about 2^37
};

// The unit of time is set by the record that refers to this one.
struct profile_durations {
  struct profile_record record;
  uint32_t shift; // a count of 1 stands for 2^shift durations
  uint32_t random;
  uint16_t counts[DURATION_BUCKETS];
};

static inline unsigned duration_bucket(uint64_t duration) {
  if (duration >> DURATION_LEAST_BITS == 0) return 0;
  unsigned bits = 63 - (unsigned)__builtin_clzll(duration);
  unsigned step = (duration >> (bits - DURATION_STEP_BITS)) % (1 << DURATION_STEP_BITS);
  unsigned bucket = ((bits - DURATION_LEAST_BITS) << DURATION_STEP_BITS) + step;
  return bucket < DURATION_BUCKETS ? bucket : DURATION_BUCKETS - 1;
}

static inline double duration_bucket_start(unsigned bucket) {
  enum { STEPS = 1 << DURATION_STEP_BITS };
  return (double)((uint64_t)(STEPS + bucket % STEPS)
                  << (bucket / STEPS + DURATION_LEAST_BITS - DURATION_STEP_BITS));
}

// Adds `weight` equal durations. One writer at a time.
static inline void durations_add(struct profile_durations *durations, uint64_t duration,
                                 uint32_t weight) {
  uint16_t *count = &durations->counts[duration_bucket(duration)];
  for (;; durations->shift++) {
    // Rounding at random keeps the counts unbiased.
    durations->random = durations->random * 1664525 + 1013904223;
    uint64_t rounding = ((uint64_t)durations->random << durations->shift) >> 32;
    uint64_t sum = *count + ((weight + rounding) >> durations->shift);
    if (sum <= UINT16_MAX || durations->shift == 32) {
      *count = sum <= UINT16_MAX ? (uint16_t)sum : UINT16_MAX;
      return;
    }
    for (unsigned i = 0; i < DURATION_BUCKETS; i++) durations->counts[i] /= 2;
  }
}
