#include "hooks/cuda/cupti/expected.h"

#include <stdlib.h>
#include <string.h>

#include "hooks/common/budget.h"
#include "hooks/common/stream_api.h"
#include "preload/record/work.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum {
  QUEUE_LIMIT = 1 << 16, // past it the oldest go; far more than a driver queues
  SEARCH_LIMIT = 64,     // threads that launch one kernel are reported out of order
};

// What CUPTI adds for each node of a graph, as measured on an H100. A launch costs a little more.
enum { COST_NS = 1300 };

struct entry {
  struct submission submission;
  uint64_t count, added_tick;
};

// A ring, whose capacity is a power of two.
struct fifo {
  struct entry *entries;
  size_t first, count, capacity;
};

PER_PROCESS struct stream_state cuda_stream_state;

static PER_PROCESS struct lock lock;
static PER_PROCESS struct map queues;

static uint64_t key_of(const struct device *device, enum work_kind kind, profile_ref name) {
  return hash_pair((uintptr_t)device, (uint64_t)name << 8 | kind);
}

uint64_t expected_key(const struct device *device, enum work_kind kind, const char *name) {
  return key_of(device, kind, store_text(name));
}

static struct entry *entry_at(const struct fifo *queue, size_t index) {
  return &queue->entries[(queue->first + index) & (queue->capacity - 1)];
}

static void remove_at(struct fifo *queue, size_t index) {
  for (; index; index--) *entry_at(queue, index) = *entry_at(queue, index - 1);
  queue->first++;
  queue->count--;
}

SLOW_PATH static bool make_room(struct fifo *queue) {
  size_t capacity = queue->capacity ? 2 * queue->capacity : 4;
  struct entry *entries = capacity <= QUEUE_LIMIT ? malloc(capacity * sizeof *entries) : NULL;
  if (!entries) {
    if (queue->count) remove_at(queue, 0);
    return queue->capacity;
  }
  for (size_t i = 0; i < queue->count; i++) entries[i] = *entry_at(queue, i);
  free(queue->entries);
  *queue = (struct fifo){entries, 0, queue->count, capacity};
  return true;
}

SLOW_PATH static struct fifo *queue_add(uint64_t key) {
  struct fifo *queue = calloc(1, sizeof *queue);
  if (queue && map_put(&queues, key, queue)) return queue;
  free(queue);
  return NULL;
}

void expected_add(const struct submission *submission, uint64_t count) {
  const struct work *work = submission->work;
  if (work->kind == WORK_MIGRATE) return; // the kinds of record that we enable hold no prefetches
  uint64_t key = key_of(work->device, work->kind, work->row->name);
  lock_take(&lock);
  struct fifo *queue = map_get(&queues, key) ?: queue_add(key);
  if (queue && (queue->count < queue->capacity || make_room(queue)))
    *entry_at(queue, queue->count++) = (struct entry){*submission, count, ticks_now()};
  lock_drop(&lock);
  counter_add(work->api, COUNTER_TIMING_NS, count * COST_NS);
  if (UNLIKELY(!budget_waived(count))) cuda_stream_state.profiled = false;
}

static bool has_shape(const struct work *work, const struct launch_shape *shape) {
  const struct launch_shape *own = &work->row->shape;
  return !shape || !own->grid[0] || !memcmp(own, shape, sizeof *shape);
}

// The oldest of the same shape, or else the oldest. One that was submitted after the record's start
// cannot be its own.
static size_t best_match(const struct fifo *queue, const struct launch_shape *shape,
                         uint64_t start_tick) {
  size_t index = 0;
  for (; index < queue->count && index < SEARCH_LIMIT; index++) {
    const struct submission *each = &entry_at(queue, index)->submission;
    if (each->tick > start_tick) break;
    if (has_shape(each->work, shape)) return index;
  }
  return index ? 0 : SIZE_MAX;
}

bool expected_take(uint64_t key, const struct launch_shape *shape, uint64_t start_tick,
                   uint64_t count, struct submission *found) {
  lock_take(&lock);
  struct fifo *queue = map_get(&queues, key);
  size_t index = queue ? best_match(queue, shape, start_tick) : SIZE_MAX;
  if (index != SIZE_MAX) {
    *found = entry_at(queue, index)->submission;
    for (; count && index < queue->count; count--)
      if (!--entry_at(queue, index)->count) remove_at(queue, index);
  }
  lock_drop(&lock);
  return index != SIZE_MAX;
}

static uint64_t oldest_in(const struct fifo *queue, uint64_t since_tick) {
  size_t low = 0, high = queue->count;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (entry_at(queue, middle)->submission.tick > since_tick)
      high = middle;
    else
      low = middle + 1;
  }
  return low < queue->count ? entry_at(queue, low)->submission.tick : UINT64_MAX;
}

uint64_t expected_oldest(uint64_t since_tick) {
  uint64_t oldest = UINT64_MAX;
  lock_take(&lock);
  MAP_FOR_EACH (each, &queues) {
    uint64_t tick = oldest_in(each->value, since_tick);
    if (tick < oldest) oldest = tick;
  }
  lock_drop(&lock);
  return oldest;
}

void expected_forget(uint64_t before_tick) {
  lock_take(&lock);
  MAP_FOR_EACH (each, &queues) {
    struct fifo *queue = each->value;
    while (queue->count && entry_at(queue, 0)->added_tick < before_tick) remove_at(queue, 0);
  }
  lock_drop(&lock);
}
