#include "hooks/cuda/cupti/ordering.h"

#include <stdlib.h>
#include <string.h>

enum { HELD_LIMIT = 1 << 15 };

static PER_PROCESS struct {
  struct lock lock;
  struct completion *items;
  size_t count, capacity;
} held;

static int by_start(const void *first, const void *second) {
  uint64_t one = ((const struct completion *)first)->start_ns;
  uint64_t other = ((const struct completion *)second)->start_ns;
  return (one > other) - (one < other);
}

static void sort(void) {
  size_t ordered = 1;
  while (ordered < held.count && by_start(&held.items[ordered - 1], &held.items[ordered]) <= 0)
    ordered++;
  if (ordered < held.count) qsort(held.items, held.count, sizeof *held.items, by_start);
}

static void record_first(size_t count) {
  if (!count) return;
  completions_record(held.items, count);
  held.count -= count;
  memmove(held.items, held.items + count, held.count * sizeof *held.items);
}

static bool make_room(size_t more) {
  if (held.count + more <= held.capacity) return true;
  size_t capacity = 2 * held.count + more;
  struct completion *items = reallocarray(held.items, capacity, sizeof *items);
  if (!items) return false;
  held.items = items;
  held.capacity = capacity;
  return true;
}

bool ordering_add(const struct completion *completions, size_t count) {
  if (!count) return true;
  lock_take(&held.lock);
  if (held.count > HELD_LIMIT) {
    sort();
    record_first(held.count - HELD_LIMIT / 4);
  }
  bool fits = make_room(count);
  if (fits) {
    memcpy(held.items + held.count, completions, count * sizeof *completions);
    held.count += count;
  }
  lock_drop(&held.lock);
  return fits;
}

void ordering_release(uint64_t before_unix_ns) {
  lock_take(&held.lock);
  sort();
  size_t count = 0;
  while (count < held.count && held.items[count].start_ns < before_unix_ns) count++;
  record_first(count);
  if (!held.count && held.capacity > HELD_LIMIT / 8) {
    free(held.items);
    held.items = NULL;
    held.capacity = 0;
  }
  lock_drop(&held.lock);
}
