#include "report/model/histogram.h"

#include <math.h>

#include "report/format/durations.h"

// In nanoseconds.
struct histogram {
  float counts[DURATION_BUCKETS];
};

static double bucket_middle(unsigned bucket) {
  return (duration_bucket_start(bucket) + duration_bucket_start(bucket + 1)) / 2;
}

void histogram_merge(struct arena *arena, struct histogram **histogram,
                     const struct profile *profile, profile_ref ref, double unit_ns) {
  struct profile_durations record;
  if (!PROFILE_READ(profile, ref, RECORD_DURATIONS, &record) || record.shift > 32) return;
  if (!*histogram) *histogram = arena_alloc(arena, sizeof **histogram);
  for (unsigned i = 0; i < DURATION_BUCKETS; i++) {
    if (!record.counts[i]) continue;
    double ns = bucket_middle(i) * unit_ns;
    (*histogram)->counts[duration_bucket(ns < 1e18 ? (uint64_t)ns : UINT64_MAX)] +=
        (float)((uint64_t)record.counts[i] << record.shift);
  }
}

double histogram_quantile_ms(const struct histogram *histogram, double quantile) {
  if (!histogram) return NAN;
  double total = 0, below = 0;
  for (unsigned i = 0; i < DURATION_BUCKETS; i++) total += histogram->counts[i];
  for (unsigned i = 0; total > 0 && i < DURATION_BUCKETS; i++) {
    below += histogram->counts[i];
    if (histogram->counts[i] > 0 && below >= quantile * total) return bucket_middle(i) / 1e6;
  }
  return NAN;
}
