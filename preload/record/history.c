#include "preload/record/history.h"

#include <string.h>

#include "preload/clock.h"
#include "preload/store/store.h"

enum { FIRST_STEP_MS = 1 };

static PER_PROCESS struct {
  struct lock lock;
  struct profile_history *record;
  uint64_t start_tick, step_ticks;
} history;

static void mark_active(struct profile_bucket *bucket, uint64_t from, uint64_t to) {
  if (!from) return;
  if (!bucket->first_tick || from < bucket->first_tick) bucket->first_tick = from;
  if (to > bucket->last_tick) bucket->last_tick = to;
}

static void double_step(void) {
  struct profile_bucket *buckets = history.record->buckets;
  for (size_t i = 0; i < PROFILE_HISTORY_BUCKETS; i += 2) {
    struct profile_bucket merged = buckets[i];
    mark_active(&merged, buckets[i + 1].first_tick, buckets[i + 1].last_tick);
    for (int column = 0; column < HISTORY_COLUMNS; column++)
      merged.value[column] += buckets[i + 1].value[column];
    memset(buckets + i, 0, 2 * sizeof *buckets);
    buckets[i / 2] = merged;
  }
  history.record->step_ticks = history.step_ticks *= 2;
}

static void lock_history(void) {
  lock_take(&history.lock);
  if (LIKELY(history.record)) return;
  struct profile_record head = {0};
  history.record =
      store_add(RECORD_HISTORY, &head, sizeof head, NULL, sizeof *history.record - sizeof head);
  history.record->step_ticks = history.step_ticks = ticks_in_ms(FIRST_STEP_MS) ?: 1;
  history.start_tick = store_header()->start_tick;
}

static uint64_t clamp(uint64_t value, uint64_t low, uint64_t high) {
  return value < low ? low : value > high ? high : value;
}

static void spread(uint64_t from, uint64_t to, const uint64_t amounts[HISTORY_COLUMNS],
                   bool is_work) {
  // A device's clock can put a command outside the run.
  to = clamp(to, history.start_tick, ticks_now());
  from = clamp(from, history.start_tick, to);
  while ((to - history.start_tick) / history.step_ticks >= PROFILE_HISTORY_BUCKETS) double_step();
  uint64_t left[HISTORY_COLUMNS];
  memcpy(left, amounts, sizeof left);
  for (size_t i = (from - history.start_tick) / history.step_ticks;; i++) {
    struct profile_bucket *bucket = &history.record->buckets[i];
    uint64_t end = clamp(history.start_tick + (i + 1) * history.step_ticks, from, to);
    for (int column = 0; column < HISTORY_COLUMNS; column++) {
      uint64_t part = left[column];
      if (end < to) part = (uint64_t)((double)part * ((double)(end - from) / (double)(to - from)));
      bucket->value[column] += part;
      left[column] -= part;
    }
    if (is_work) mark_active(bucket, from, end);
    if (end == to) return;
    from = end;
  }
}

SLOW_PATH void history_add(enum history_column column, uint64_t from_tick, uint64_t to_tick,
                           uint64_t amount) {
  uint64_t amounts[HISTORY_COLUMNS] = {0};
  amounts[column] = amount;
  lock_history();
  spread(from_tick, to_tick, amounts, false);
  lock_drop(&history.lock);
}

OUT_OF_LINE void history_add_device(uint64_t from_tick, uint64_t to_tick, uint64_t busy_ns,
                                    uint64_t active_ns) {
  uint64_t amounts[HISTORY_COLUMNS] = {
      [HISTORY_BUSY_NS] = busy_ns, [HISTORY_ACTIVE_NS] = active_ns};
  lock_history();
  spread(from_tick, to_tick, amounts, true);
  lock_drop(&history.lock);
}

void history_flush(struct thread *thread, uint64_t now) {
  uint64_t from = thread->flushed_tick ?: now, last = thread->last_submission_tick;
  lock_history();
  spread(from, last > from ? last : from, thread->unflushed, last);
  history.record->latest_tick = now;
  lock_drop(&history.lock);
  memset(thread->unflushed, 0, sizeof thread->unflushed);
  thread->last_submission_tick = 0;
  thread->flushed_tick = now;
}
