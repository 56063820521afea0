#include "preload/stack/known_stacks.h"

#include <stdlib.h>

#include "preload/process.h"

enum {
  MEMORY_LIMIT = 2 << 20,
  KNOWN_PER_POINT = 256,
};

// The program's frames hold variables that are unset, or that a sanitizer guards.
#define READS_THE_STACK __attribute__((no_sanitize("address", "thread")))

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

READS_THE_STACK struct known_stack *known_stack_find(const struct call_point *point,
                                                     const void *base) {
  const uintptr_t *words = base;
  for (struct known_stack *known = point->known; known; known = known->next) {
    const struct slot *slot = known->slots, *end = slot + known->count;
    while (slot < end && words[slot->index] == slot->address) slot++;
    if (slot == end) return known;
  }
  return NULL;
}

SLOW_PATH READS_THE_STACK bool known_stack_add(struct known_stacks *stacks,
                                               struct call_point *point, const void *base,
                                               const struct stack_bounds *bounds,
                                               const uintptr_t *const *slots, size_t count,
                                               uint64_t key) {
  uintptr_t start = (uintptr_t)base;
  if (start < bounds->low || start >= bounds->high || point->known_count == KNOWN_PER_POINT ||
      stacks->bytes >= 2 * MEMORY_LIMIT)
    return false;
  for (size_t i = 0; i < count; i++)
    if ((uintptr_t)slots[i] < start || (uintptr_t)slots[i] >= bounds->high) return false;
  size_t size = sizeof(struct known_stack) + count * sizeof(struct slot);
  struct known_stack *known = malloc(size);
  if (!known) return false;
  *known = (struct known_stack){point->known, key, .count = count};
  for (size_t i = 0; i < count; i++)
    known->slots[i] = (struct slot){slots[i] - (const uintptr_t *)base, *slots[i]};
  point->known = known;
  point->known_count++;
  stacks->bytes += size;
  return true;
}
