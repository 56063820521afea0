// What the files of this folder share.
#pragma once

#include "report/format/reader.h"

struct window {
  struct profile *later; // changed in place, header included
  const struct profile *earlier;
  uint64_t start_tick, launches_before;
  struct profile_usage whole_run; // the later header's, as it was
  bool has_new_peak, has_allocations, peaks_are_bounds;
  bool lacks_records; // of a type that cannot be subtracted
};

// Subtracts the earlier record from the later one. False to leave the record out of the window. The
// earlier record is all 0 if the record is new.
typedef bool subtraction(struct window *window, void *later, const void *earlier);

// Two fields of a running process are not read at the same moment, so a difference can be negative.
static inline uint64_t less(uint64_t from, uint64_t amount) {
  return from > amount ? from - amount : 0;
}

static inline uint64_t most(uint64_t first, uint64_t second) {
  return first > second ? first : second;
}

static inline uint64_t least(uint64_t first, uint64_t second) {
  return first < second ? first : second;
}

// For use in a subtraction, which names its two records `now` and `before`.
#define RECORDS(type)                                                                              \
  (void)window;                                                                                    \
  struct type *now = later;                                                                        \
  const struct type *before = earlier
#define SUBTRACT(field) (now->field = less(now->field, before->field))

// Writes a changed record back, as much of it as the profile has room for.
void window_put(struct window *window, profile_ref ref, const void *record, size_t size);

// counts.c
subtraction subtract_calls, subtract_counters, subtract_work, subtract_submissions,
    subtract_durations, subtract_site, subtract_failure, subtract_range, subtract_thread,
    subtract_device, subtract_history, subtract_clue, subtract_steps, subtract_host_samples,
    subtract_latest_sample, subtract_collective_calls;

// memory.c. The header comes before any record.
void subtract_header_memory(struct window *window);
void subtract_usage(struct window *window, struct profile_usage *now,
                    const struct profile_usage *before);
subtraction subtract_api, subtract_allocations, subtract_series, subtract_objects, subtract_growth,
    subtract_pool, subtract_pooled, subtract_pool_failure;

// edges.c. After all records: subtracts time that passed before the window but was counted in it.
void trim_edges(struct window *window);
