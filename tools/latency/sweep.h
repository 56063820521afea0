// What the latency probe has measured.
#pragma once

#include "report/support/arena.h"
#include "tools/latency/chain.h"
#include "tools/latency/chaser.h"

struct point {
  uint64_t range_bytes;
  uint64_t iterations;           // loads in one sample
  double ns, ns_p5, ns_p95;      // of one load: the median and percentiles of the samples
  double cycles, clock_rate_mhz; // NAN if unknown
  bool throttling_known;
  uint64_t throttle_reasons;
};

struct level {
  const char *name;
  uint64_t up_to_bytes;
  double ns;
  bool open_ended; // the sweep ended before the level did
};

// The points of one kind of memory and one stride, by range.
struct curve {
  enum chase_memory memory;
  uint64_t stride_bytes;
  LIST(struct point) points;
  LIST(struct level) levels; // nearest first; in one curve of each kind of memory
};

struct sweep {
  struct arena arena;
  const struct found_device *device;
  enum pattern pattern;
  unsigned repeats;
  LIST(struct curve) curves;
};

extern const char *const chase_memory_names[CHASE_MEMORY_COUNT];
// The names of a set of them, with commas.
const char *memory_list(struct arena *arena, unsigned memories);
const char *pattern_name(enum pattern pattern);

// Sorts the values, and interpolates between the two nearest. `share` is 0.5 for the median.
double quantile(double *values, size_t count, double share);
