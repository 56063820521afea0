#include "preload/record/range_rows.h"

#include <stdlib.h>
#include <string.h>

#include "preload/processor.h"
#include "preload/record/gaps.h"
#include "preload/record/timeline.h"
#include "preload/store/store.h"
#include "report/format/durations.h"
#include "report/support/hash.h"

enum {
  // Of each thread. Programs often put a step's number in its range's name.
  NAME_LIMIT = 100000,
  EARLY_NAMES = 256,        // later names get a histogram only if they come twice
  FIRST_DURATION_BITS = 28, // leaves the histogram room for 500 times as long
};

static const char other_ranges[] = "(other)";

static PER_PROCESS struct lock rows_lock;

struct range_name *range_name_of(struct thread *thread, const char *text) {
  uint64_t key = hash_text(text, 0);
  struct range_name *name = map_get(&thread->ranges, key);
  if (name) return name;
  if (text != other_ranges &&
      (thread->ranges.count >= NAME_LIMIT || (store_is_open() && !store_has_room_for_detail()))) {
    GAP_RECORD_ONCE(
        "too_many_ranges",
        "the table of ranges is full (%d names a thread at most); later ones are in the row %s",
        NAME_LIMIT, other_ranges);
    return range_name_of(thread, other_ranges);
  }
  size_t size = strlen(text) + 1;
  if (!(name = calloc(1, sizeof *name + size)) || !map_put(&thread->ranges, key, name)) {
    free(name);
    return NULL;
  }
  name->thread = thread->number;
  memcpy(name->text, text, size);
  return name;
}

SLOW_PATH static struct profile_range *add_row(struct range_name *name) {
  lock_take(&rows_lock);
  if (!name->row)
    name->row = STORE_ADD(RECORD_RANGE, profile_range, .name = store_text(name->text),
                          .thread = name->thread);
  lock_drop(&rows_lock);
  return name->row;
}

struct profile_range *range_row_of(struct range_name *name) {
  return name->row ?: add_row(name);
}

static void add_growth(uint64_t *sum, uint64_t from, uint64_t to) {
  if (to > from) __atomic_fetch_add(sum, to - from, __ATOMIC_RELAXED);
}

void range_add_activity(struct range_name *name, struct activity from, struct activity to) {
  struct profile_range *row = range_row_of(name);
  add_growth(&row->kernel_submissions, from.kernel_submissions, to.kernel_submissions);
  add_growth(&row->bytes_transferred, from.bytes_transferred, to.bytes_transferred);
  add_growth(&row->bytes_allocated, from.bytes_allocated, to.bytes_allocated);
}

SLOW_PATH static void add_histogram(struct range_name *name, uint64_t ticks) {
  struct profile_range *row = name->row;
  struct profile_record head = {0};
  name->durations =
      store_add(RECORD_DURATIONS, &head, sizeof head, NULL, sizeof *name->durations - sizeof head);
  while (ticks >> row->duration_shift >> FIRST_DURATION_BITS) row->duration_shift++;
  if (row->count) durations_add(name->durations, row->ticks >> row->duration_shift, 1);
  row->durations = store_ref(name->durations);
}

void range_count(struct thread *thread, struct range_name *name, const struct range_start *start,
                 struct activity now, bool may_cross) {
  uint64_t tick = ticks_now(), ticks = tick > start->tick ? tick - start->tick : 0;
  struct profile_range *row = range_row_of(name);
  if (UNLIKELY(!name->durations) && store_has_room_for_detail() &&
      (row->count == 1 || (!row->count && thread->ranges.count <= EARLY_NAMES)))
    add_histogram(name, ticks);
  if (name->durations) durations_add(name->durations, ticks >> (row->duration_shift & 63), 1);
  row->count++;
  row->ticks += ticks;
  range_add_activity(name, start->activity, now);
  if (timeline_is_on())
    timeline_add(thread, (struct profile_event){start->tick, ticks, may_cross, store_ref(row),
                                                EVENT_RANGE, 0});
}
