// Merges pools, what they handed out and what they refused.
#include <sys/param.h>

#include "report/model/source.h"
#include "report/support/words.h"

// What a pool's record has been turned into.
struct source_pool {
  struct pool_row *row;
  struct source_api frames; // only its patterns
  uint64_t peak_epoch, allocations;
};

static void take_series(struct source *source, struct pool_row *row,
                        const struct profile_pool *record) {
  row->process = source->process;
  row->step_ms = profile_ticks_ms(source->profile, 1ULL << (record->tick_shift & 63));
  row->point_count = MIN(record->buckets_used, PROFILE_POOL_BUCKETS);
  row->points =
      arena_copy(&source->report->arena, record->buckets, row->point_count * sizeof *row->points);
}

static struct pooled_row *source_pooled(struct source *source, profile_ref ref);

static struct source_pool *source_pool(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  void **slot = source_slot(source, ref, RECORD_POOL);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_pool *record = arena_alloc(&source->scratch, sizeof *record);
  PROFILE_READ(source->profile, ref, RECORD_POOL, record);
  const char *name = source_text(source, record->name, "(unknown)");
  const struct device_row *device = source_device(source, record->device);
  bool is_new;
  struct pool_row *row =
      row_for(report, INDEX_POOLS, KEY(RECORD_POOL, ID(name), ID(device)), sizeof *row, &is_new);
  if (is_new) {
    *row = (struct pool_row){name, device, .flags = record->flags};
    LIST_ADD(&report->arena, report->pools.pools, row);
  }
  row->allocations += record->allocations;
  row->live_bytes += record->live_bytes;
  if (is_new || record->peak_bytes > row->peak_bytes) take_series(source, row, record);
  raise_to(&row->peak_bytes, record->peak_bytes);

  struct source_pool *pool = *slot = arena_alloc(&source->scratch, sizeof *pool);
  *pool =
      (struct source_pool){row,
                           {.runtime_modules = source_text(source, record->runtime_modules, ""),
                            .runtime_functions = source_text(source, record->runtime_functions, ""),
                            .pool_keepers = source_text(source, 0, "")},
                           record->peak_epoch,
                           record->allocations};
  if (record->peak_reserved_bytes > row->peak_reserved_bytes) {
    row->peak_reserved_bytes = record->peak_reserved_bytes;
    const struct pooled_row *grower = source_pooled(source, record->grower);
    row->grower = grower ? grower->stack : NULL;
  }
  return pool;
}

// A running process can free more between the reading of two fields. In a window, what was live at
// its start has been subtracted from `freed`, which may have wrapped around.
static uint64_t left_of(uint64_t made, uint64_t freed) {
  return (int64_t)(made - freed) > 0 ? made - freed : 0;
}

static void add_bytes_at_peak(struct source *source, const struct source_pool *pool,
                              struct pooled_row *row, const struct profile_pooled *record) {
  if (pool->row->process != source->process) return;
  if (row->peak_of != source->process) row->bytes_at_peak = 0;
  row->peak_of = source->process;
  // A running process's rows are read after its pool, so they can be at a later epoch.
  bool changed_since = record->peak_epoch >= pool->peak_epoch;
  row->bytes_at_peak +=
      changed_since ? record->bytes_at_peak : left_of(record->bytes, record->freed_bytes);
}

static struct pooled_row *source_pooled(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_pooled record;
  if (!PROFILE_READ(source->profile, ref, RECORD_POOLED, &record)) return NULL;
  if (!record.count && !record.freed_count) return NULL;
  const struct source_pool *pool = source_pool(source, record.pool);
  void **slot = source_slot(source, ref, RECORD_POOLED);
  if (!pool || *slot) return *slot;
  const struct stack *stack = source_stack(source, &pool->frames, record.stack);
  bool is_new;
  struct pooled_row *row = row_for(
      report, INDEX_POOLS, KEY(RECORD_POOLED, ID(pool->row), ID(stack)), sizeof *row, &is_new);
  if (is_new) {
    *row = (struct pooled_row){pool->row, .stack = stack};
    LIST_ADD(&report->arena, report->pools.pooled, row);
  }
  uint64_t live_count = left_of(record.count, record.freed_count);
  uint64_t live_bytes = left_of(record.bytes, record.freed_bytes);
  row->count += record.count;
  row->bytes += record.bytes;
  row->live_count += live_count;
  row->live_bytes += live_bytes;
  if (source->process->state == PROCESS_EXITED && source->process->exit_status <= 0) {
    row->leaked_count += live_count;
    row->leaked_bytes += live_bytes;
  }
  add_bytes_at_peak(source, pool, row, &record);
  return *slot = row;
}

static int largest_holder_first(const void *first, const void *second) {
  const struct pool_holder *a = first, *b = second;
  return descending((double)a->bytes, (double)b->bytes);
}

static void add_holders(struct source *source, struct pool_failure_row *row,
                        const struct profile_pool_holder *holders) {
  struct report *report = source->report;
  for (size_t i = 0; i < PROFILE_POOL_HOLDERS; i++) {
    const struct pooled_row *pooled = source_pooled(source, holders[i].pooled);
    if (!pooled) continue;
    bool is_new;
    struct pool_holder *holder = row_for(
        report, INDEX_POOLS, KEY(ID(row), stack_place(pooled->stack)), sizeof *holder, &is_new);
    if (is_new) {
      holder->stack = pooled->stack;
      LIST_ADD(&report->arena, row->holders, holder);
    }
    holder->count += holders[i].count;
    holder->bytes += holders[i].bytes;
  }
  LIST_SORT(row->holders, largest_holder_first);
}

static void merge_pool_failure(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_pool_failure *record = arena_alloc(&source->scratch, sizeof *record);
  PROFILE_READ(source->profile, ref, RECORD_POOL_FAILURE, record);
  const struct source_pool *pool = source_pool(source, record->pool);
  if (!pool || !record->count) return;
  const struct stack *stack = source_stack(source, &pool->frames, record->stack);
  bool is_new;
  struct pool_failure_row *row =
      row_for(report, INDEX_POOLS, KEY(RECORD_POOL_FAILURE, ID(pool->row), stack_place(stack)),
              sizeof *row, &is_new);
  if (is_new) {
    *row = (struct pool_failure_row){pool->row,
                                     stack,
                                     .went_on = true,
                                     .requested_bytes = record->requested_bytes,
                                     .live_bytes = record->live_bytes,
                                     .reserved_bytes = record->reserved_bytes};
    add_holders(source, row, record->holders);
    LIST_ADD(&report->arena, report->pools.failures, row);
  }
  row->count += record->count;
  row->went_on &= pool->allocations > record->allocations && source->process->exit_status <= 0 &&
                  source->process->state != PROCESS_UNFINISHED;
}

void merge_pools(struct source *source, enum profile_record_type type, profile_ref ref) {
  if (type == RECORD_POOL) source_pool(source, ref);
  if (type == RECORD_POOLED) source_pooled(source, ref);
  if (type == RECORD_POOL_FAILURE) merge_pool_failure(source, ref);
  if (type == RECORD_STEPS) merge_steps(source, ref);
}

static int pool_order(const void *first, const void *second) {
  const struct pool_row *a = first, *b = second;
  return descending((double)a->peak_bytes, (double)b->peak_bytes);
}

static int pooled_order(const void *first, const void *second) {
  const struct pooled_row *a = first, *b = second;
  return descending((double)a->bytes_at_peak, (double)b->bytes_at_peak)
             ?: descending((double)a->live_bytes, (double)b->live_bytes)
             ?: descending((double)a->bytes, (double)b->bytes);
}

void settle_pools(struct report *report) {
  LIST_EACH (row, report->pools.pooled)
    if (row->peak_of != row->pool->process) row->bytes_at_peak = 0;
  LIST_SORT(report->pools.pools, pool_order);
  LIST_SORT(report->pools.pooled, pooled_order);
  settle_steps(&report->pools.steps);
}

// Memory that other libraries keep for themselves does not count. PyTorch's cache of pinned memory
// does, although its contents are not seen: it grows while the host runs ahead of the device, which
// is no leak.
bool pools_explain(const struct report *report, const struct stack *stack) {
  if (!report->pools.pools.count || !stack->keeps_pool) return false;
  const char *caller = stack->depth ? base_name(stack->frames[0]->module ?: "") : "";
  return report->pools.pools.rows[0]->flags & POOL_FREED_BY_HAND ||
         starts_with(caller, "libc10_") || starts_with(caller, "libtorch_");
}

const char *pooled_noun(const struct pool_row *pool) {
  return pool->flags & POOL_FREED_BY_HAND ? "block" : "tensor";
}
