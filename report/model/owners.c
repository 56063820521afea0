#include "report/model/owners.h"

#include "report/model/source.h"

static int largest_first(const void *first, const void *second) {
  const struct owner *a = first, *b = second;
  return descending((double)a->bytes, (double)b->bytes);
}

// The line that happened to make a pool grow says nothing about what is in it.
static const struct frame pools_frame = {.file = "(held by the pool)", .is_script = true};
static const struct stack pools_stack = {1, .frames = (const struct frame *const[]){&pools_frame}};

struct gathering {
  struct arena *arena;
  struct owners owners;
  struct map by_position;
};

static void add(struct gathering *gathering, uint64_t key, struct owner part) {
  struct owner *owner = map_get(&gathering->by_position, key);
  if (owner) {
    owner->count += part.count;
    owner->bytes += part.bytes;
    return;
  }
  owner = arena_copy(gathering->arena, &part, sizeof part);
  index_put(&gathering->by_position, key, owner);
  LIST_ADD(gathering->arena, gathering->owners.list, owner);
}

static struct owners finish(struct gathering *gathering) {
  map_clear(&gathering->by_position);
  LIST_SORT(gathering->owners.list, largest_first);
  return gathering->owners;
}

static struct owners gather(struct arena *arena, const struct report *report, bool at_peak) {
  struct gathering gathering = {.arena = arena};
  LIST_EACH (row, report->allocations) {
    if (!(at_peak ? row->bytes_at_peak : row->live_count)) continue;
    bool is_pools = row->kind == MEMORY_DEVICE && pools_explain(report, row->stack);
    const struct stack *stack = is_pools ? &pools_stack : row->stack;
    add(&gathering, KEY(stack_place(stack), row->kind),
        (struct owner){stack, row->kind, at_peak ? row->count : row->live_count,
                       at_peak ? row->bytes_at_peak : row->live_bytes});
  }
  return finish(&gathering);
}

struct owners owners_of_pool_peak(struct arena *arena, const struct report *report,
                                  const struct pool_row *pool) {
  struct gathering gathering = {.arena = arena};
  LIST_EACH (row, report->pools.pooled)
    if (row->pool == pool && row->bytes_at_peak)
      add(&gathering, KEY(stack_place(row->stack), ID(row->stack->operator_name)),
          (struct owner){row->stack, MEMORY_DEVICE, row->count, row->bytes_at_peak});
  return finish(&gathering);
}

struct owners owners_of_peak(struct arena *arena, const struct report *report) {
  return gather(arena, report, true);
}

struct owners owners_of_live(struct arena *arena, const struct report *report) {
  return gather(arena, report, false);
}
