#include "preload/record/growth.h"

#include "preload/record/thread.h"
#include "preload/store/store.h"

enum { HALF = PROFILE_GROWTH_POINTS / 2 };

static uint64_t least(uint64_t first, uint64_t second) { return first < second ? first : second; }

// The median, so that one long pause does not blur all that follows it.
static uint64_t usual_gap(const struct profile_growth_point *points) {
  uint64_t gaps[HALF - 1];
  for (size_t i = 0; i < HALF - 1; i++) {
    uint64_t gap = points[i + 1].tick - points[i].tick;
    size_t place = i;
    for (; place && gaps[place - 1] > gap; place--) gaps[place] = gaps[place - 1];
    gaps[place] = gap;
  }
  return gaps[HALF / 2 - 1];
}

static void halve(struct growth *growth) {
  struct profile_growth_point *points = growth->record->points;
  for (size_t i = 0; i < HALF; i++) {
    points[i] = points[2 * i];
    points[i].count = least(points[i].count, points[2 * i + 1].count);
    points[i].bytes = least(points[i].bytes, points[2 * i + 1].bytes);
  }
  growth->record->points_used = HALF;
  growth->stride = usual_gap(points);
}

SLOW_PATH void growth_add_point(struct growth *growth, const void *row, uint64_t tick,
                                uint64_t count, uint64_t bytes) {
  if (!growth->record) {
    if (!store_has_room_for_detail()) return;
    // The head alone, since a whole record is too large for a small stack.
    struct {
      struct profile_record record;
      profile_ref subject;
    } head = {.subject = store_ref(row)};
    growth->record =
        store_add(RECORD_GROWTH, &head, sizeof head, NULL, sizeof *growth->record - sizeof head);
    if (!store_ref(growth->record)) {
      growth->record = NULL; // a scratch record, whose points_used others may overwrite
      return;
    }
  }
  struct profile_growth *record = growth->record;
  if (record->points_used == PROFILE_GROWTH_POINTS) halve(growth);
  record->points[record->points_used] =
      (struct profile_growth_point){tick, threads_activity().kernel_submissions, count, bytes};
  atomic_signal_fence(memory_order_release); // in this order, should the process be killed
  record->points_used++;
  record->last_tick = tick;
  record->last_count = count;
  record->last_bytes = bytes;
  growth->next_tick = tick + growth->stride;
  if (count + count / 8 >= growth->next_count) growth->next_count = count + count / 8 + 1;
}
