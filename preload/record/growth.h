// How the amount that one row has live moves through the run, in bounded space.
#pragma once

#include "preload/process.h"
#include "report/format/evidence.h"

// Zeroed at first. One thread at a time may use it.
struct growth {
  struct profile_growth *record;
  uint64_t next_tick, stride;
  // Reaching this count also adds a point, so that a burst after a pause is not missed.
  uint64_t next_count;
};

void growth_add_point(struct growth *growth, const void *row, uint64_t tick, uint64_t count,
                      uint64_t bytes);

// Call after each addition to `row`, a record of the profile, with what the row now has live.
static inline void growth_note(struct growth *growth, const void *row, uint64_t tick,
                               uint64_t count, uint64_t bytes) {
  struct profile_growth *record = growth->record;
  if (!record && count < 2) return;
  if (UNLIKELY(!record || tick >= growth->next_tick || count >= growth->next_count))
    return growth_add_point(growth, row, tick, count, bytes);
  struct profile_growth_point *point = &record->points[record->points_used - 1];
  if (count < point->count) point->count = count;
  if (bytes < point->bytes) point->bytes = bytes;
  record->last_tick = tick;
  record->last_count = count;
  record->last_bytes = bytes;
}
