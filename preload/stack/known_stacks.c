#include "preload/stack/known_stacks.h"

#include <stdlib.h>

#include "preload/process.h"

enum {
  MEMORY_LIMIT = 2 << 20,
  KNOWN_PER_POINT = 256,
  SCAN_LIMIT = 1 << 20,
  SLOT_LIMIT = 400,
  FILTER_BITS = 2048,
};

// The program's frames hold variables that are unset, or that a sanitizer guards.
#define READS_THE_STACK __attribute__((no_sanitize("address", "thread")))

struct known_stack {
  struct known_stack *next;
  uint64_t key;
  size_t count;
  struct slot {
    size_t index; // in words from the base
    uintptr_t address;
  } slots[];
};

void known_stacks_clear(struct known_stacks *stacks) {
  MAP_FOR_EACH (entry, &stacks->points) {
    struct call_point *point = entry->value;
    for (struct known_stack *known = point->known, *next; known; known = next) {
      next = known->next;
      free(known);
    }
    free(point);
  }
  map_clear(&stacks->points);
  stacks->bytes = 0;
}

SLOW_PATH static struct call_point *add_point(struct known_stacks *stacks, uint64_t point_key) {
  // Recursion and alloca can make depths without end.
  if (stacks->bytes >= MEMORY_LIMIT) known_stacks_clear(stacks);
  stacks->bytes += sizeof(struct call_point) + 4 * sizeof(struct map_entry);
  struct call_point *point = calloc(1, sizeof *point);
  if (point && map_put(&stacks->points, point_key, point)) return point;
  free(point);
  return NULL;
}

struct call_point *call_point_of(struct known_stacks *stacks, uint64_t point_key) {
  struct call_point *point = map_get(&stacks->points, point_key);
  return LIKELY(point) ? point : add_point(stacks, point_key);
}

READS_THE_STACK uint64_t known_stack_find(const struct call_point *point, const void *base) {
  const uintptr_t *words = base;
  for (const struct known_stack *known = point->known; known; known = known->next) {
    const struct slot *slot = known->slots, *end = slot + known->count;
    while (slot < end && words[slot->index] == slot->address) slot++;
    if (slot == end) return known->key;
  }
  return 0;
}

static bool is_among(uintptr_t word, void *const *addresses, size_t depth) {
  for (size_t i = 0; i < depth; i++)
    if ((uintptr_t)addresses[i] == word) return true;
  return false;
}

// A stale copy of a return address cannot be told from the real one, so every copy becomes a slot.
// False unless each address is found, in order.
READS_THE_STACK static bool find_slots(struct known_stack *known, const uintptr_t *words,
                                       size_t word_count, void *const *addresses, size_t depth) {
  uint8_t filter[FILTER_BITS / 8] = {0};
  for (size_t i = 0; i < depth; i++) {
    size_t bit = (uintptr_t)addresses[i] % FILTER_BITS;
    filter[bit / 8] |= 1 << bit % 8;
  }
  size_t found = 0;
  for (size_t i = 0; i < word_count; i++) {
    size_t bit = words[i] % FILTER_BITS;
    if (!(filter[bit / 8] >> bit % 8 & 1) || !is_among(words[i], addresses, depth)) continue;
    if (known->count == SLOT_LIMIT) return false;
    known->slots[known->count++] = (struct slot){i, words[i]};
    found += found < depth && words[i] == (uintptr_t)addresses[found];
  }
  return found == depth;
}

SLOW_PATH bool known_stack_add(struct known_stacks *stacks, struct call_point *point,
                               const void *base, const struct stack_bounds *bounds,
                               void *const *addresses, size_t depth, uint64_t key) {
  uintptr_t start = (uintptr_t)base;
  if (start < bounds->low || start >= bounds->high || bounds->high - start > SCAN_LIMIT ||
      point->known_count == KNOWN_PER_POINT || stacks->bytes >= 2 * MEMORY_LIMIT)
    return false;
  struct known_stack *known = malloc(sizeof *known + SLOT_LIMIT * sizeof *known->slots);
  if (!known) return false;
  *known = (struct known_stack){point->known, key, 0};
  // The first address is the call point's own.
  if (!find_slots(known, base, (bounds->high - start) / sizeof start, addresses + 1, depth - 1)) {
    free(known);
    return false;
  }
  size_t size = sizeof *known + known->count * sizeof *known->slots;
  point->known = realloc(known, size) ?: known;
  point->known_count++;
  stacks->bytes += size;
  return true;
}
