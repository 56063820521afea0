#include "preload/record/pools.h"

#include <stdlib.h>

#include "preload/record/allocations.h"
#include "preload/record/device_state.h"
#include "preload/record/gaps.h"
#include "preload/record/growth.h"
#include "preload/record/pool_series.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { LARGE_BLOCK = 1 << 18, CLOCK_PERIOD = 16 };

struct pool {
  struct profile_pool *record;
  struct pool_series series;
  struct map accounts, failures; // by stack
};

struct pool_account {
  struct profile_pooled *row;
  struct pool *pool;
  struct growth growth;
};

struct pool_block {
  struct pool_account *account;
  uint64_t bytes;
  struct pool_block *next; // in the free list
};

static PER_PROCESS struct {
  struct lock lock;
  struct map pools, blocks;
  struct pool_block *free_list;
  unsigned unclocked;
} pools_state;

static uint64_t key_of(const struct pool_event *event) {
  return hash_pair((uintptr_t)event->kind, event->number);
}

SLOW_PATH static struct pool *add_pool(const struct pool_event *event) {
  const struct pool_kind *kind = event->kind;
  struct pool *pool = calloc(1, sizeof *pool);
  if (!pool || !map_put(&pools_state.pools, key_of(event), pool)) {
    free(pool);
    return NULL;
  }
  struct profile_record head = {0};
  pool->record =
      store_add(RECORD_POOL, &head, sizeof head, NULL, sizeof *pool->record - sizeof head);
  pool->record->runtime_modules = store_text(kind->runtime_modules);
  pool->record->runtime_functions = store_text(kind->runtime_functions);
  pool->record->flags = kind->flags;
  pool->record->name = store_text(kind->name);
  pool->series = pool_series_begin();
  return pool;
}

static struct pool *pool_of(const struct pool_event *event) {
  return map_get(&pools_state.pools, key_of(event)) ?: add_pool(event);
}

// The driver's allocations tell which device the memory is on, whichever API the framework uses.
static profile_ref device_at(uint64_t address) {
  struct memory around;
  API_FOR_EACH (api)
    if (allocation_find(*api, address_key(address), &around) && around.device)
      return store_ref(around.device->record);
  return 0;
}

SLOW_PATH static struct pool_account *add_account(struct pool *pool, profile_ref stack,
                                                  uint64_t address) {
  if (stack && !store_has_room_for_detail())
    return map_get(&pool->accounts, 1) ?: add_account(pool, 0, address);
  struct pool_account *account = calloc(1, sizeof *account);
  if (!account || !map_put(&pool->accounts, stack + 1ULL, account)) {
    free(account);
    return NULL;
  }
  if (!pool->record->device) pool->record->device = device_at(address);
  account->pool = pool;
  account->row =
      STORE_ADD(RECORD_POOLED, profile_pooled, .pool = store_ref(pool->record), .stack = stack);
  return account;
}

// Call before the row changes. If the row has not changed since the latest peak, it still holds
// what it held then.
static void keep_bytes_at_peak(struct profile_pooled *row, const struct profile_pool *pool) {
  if (row->peak_epoch == pool->peak_epoch) return;
  row->bytes_at_peak = row->bytes - row->freed_bytes;
  atomic_signal_fence(memory_order_release); // in this order, should the process be killed
  row->peak_epoch = pool->peak_epoch;
  atomic_signal_fence(memory_order_release);
}

static void set_reserved(struct profile_pool *pool, uint64_t bytes, const void *grower) {
  pool->reserved_bytes = bytes;
  if (LIKELY(bytes <= pool->peak_reserved_bytes)) return;
  pool->peak_reserved_bytes = bytes;
  if (grower) pool->grower = store_ref(grower);
}

// Reading the clock costs as much as the rest of the accounting, and small blocks barely move the
// series.
static uint64_t rough_tick(uint64_t bytes) {
  return bytes >= LARGE_BLOCK || pools_state.unclocked++ % CLOCK_PERIOD == 0 ? ticks_now() : 0;
}

static void charge(struct pool_account *account, const struct pool_event *event) {
  struct profile_pool *pool = account->pool->record;
  struct profile_pooled *row = account->row;
  keep_bytes_at_peak(row, pool);
  row->count++;
  row->bytes += event->bytes;
  pool->allocations++;
  pool->bytes += event->bytes;
  pool->live_bytes += event->bytes;
  if (pool->live_bytes > pool->peak_bytes) {
    pool->peak_bytes = pool->live_bytes;
    pool->peak_epoch++;
  }
  set_reserved(pool, event->reserved_bytes, row);
  uint64_t live_count = row->count - row->freed_count;
  uint64_t tick = live_count > 1 || account->growth.record ? ticks_now() : rough_tick(event->bytes);
  pool_series_mark(&account->pool->series, pool, tick);
  growth_note(&account->growth, row, tick, live_count, row->bytes - row->freed_bytes);
}

// Counts the block at `address` as freed. Returns it, valid until the next block is added, or NULL.
static const struct pool_block *count_free(uint64_t address) {
  struct pool_block *block = map_remove(&pools_state.blocks, address);
  if (!block) return NULL;
  struct pool_account *account = block->account;
  struct profile_pool *pool = account->pool->record;
  keep_bytes_at_peak(account->row, pool);
  account->row->freed_count++;
  account->row->freed_bytes += block->bytes;
  pool->live_bytes -= block->bytes;
  block->next = pools_state.free_list;
  return pools_state.free_list = block;
}

static bool add_block(const struct pool_event *event, profile_ref stack) {
  struct pool *pool = pool_of(event);
  if (!pool) return false;
  struct pool_account *account =
      map_get(&pool->accounts, stack + 1ULL) ?: add_account(pool, stack, event->address);
  if (!account) return false;
  // The address is handed out again, so its earlier block was freed with its pool or its context.
  if (UNLIKELY(map_get(&pools_state.blocks, event->address))) count_free(event->address);
  if (!pools_state.free_list && !(pools_state.free_list = calloc(1, sizeof *pools_state.free_list)))
    return false;
  struct pool_block *block = pools_state.free_list;
  if (!map_put(&pools_state.blocks, event->address, block)) return false;
  pools_state.free_list = block->next;
  *block = (struct pool_block){account, event->bytes, NULL};
  charge(account, event);
  return true;
}

HOT_PATH void pool_allocation_record(const struct pool_event *event) {
  struct thread *thread = event->address && store_is_open() ? thread_self() : NULL;
  if (!thread) return;
  int saved_errno = *thread_errno;
  profile_ref stack = stack_of_caller(thread, event->caller);
  lock_take(&pools_state.lock);
  bool is_kept = add_block(event, stack);
  lock_drop(&pools_state.lock);
  if (UNLIKELY(!is_kept)) gap_out_of_memory();
  *thread_errno = saved_errno;
}

HOT_PATH void pool_free_record(const struct pool_event *event) {
  if (!event->address) return;
  lock_take(&pools_state.lock);
  const struct pool_block *block = count_free(event->address);
  if (block) {
    struct pool *pool = block->account->pool;
    set_reserved(pool->record, event->reserved_bytes, NULL);
    pool_series_mark(&pool->series, pool->record, rough_tick(block->bytes));
  }
  lock_drop(&pools_state.lock);
}

static void rank_holder(struct profile_pool_holder *holders, const struct profile_pooled *row) {
  uint64_t bytes = row->bytes - row->freed_bytes;
  size_t place = PROFILE_POOL_HOLDERS;
  for (; place && holders[place - 1].bytes < bytes; place--)
    if (place < PROFILE_POOL_HOLDERS) holders[place] = holders[place - 1];
  if (place < PROFILE_POOL_HOLDERS)
    holders[place] =
        (struct profile_pool_holder){store_ref(row), row->count - row->freed_count, bytes};
}

static struct profile_pool_failure *add_failure(struct pool *pool, const struct pool_event *event,
                                                profile_ref stack) {
  struct profile_record head = {0};
  struct profile_pool_failure *row =
      store_add(RECORD_POOL_FAILURE, &head, sizeof head, NULL, sizeof *row - sizeof head);
  row->pool = store_ref(pool->record);
  row->stack = stack;
  row->requested_bytes = event->bytes;
  row->live_bytes = pool->record->live_bytes;
  row->reserved_bytes = event->reserved_bytes;
  MAP_FOR_EACH (entry, &pool->accounts)
    rank_holder(row->holders, ((struct pool_account *)entry->value)->row);
  map_put(&pool->failures, stack + 1ULL, row);
  return row;
}

SLOW_PATH void pool_failure_record(const struct pool_event *event) {
  struct thread *thread = store_is_open() ? thread_self() : NULL;
  if (!thread) return;
  int saved_errno = *thread_errno;
  profile_ref stack = stack_of_caller(thread, event->caller);
  lock_take(&pools_state.lock);
  struct pool *pool = pool_of(event);
  if (pool) {
    struct profile_pool_failure *row =
        map_get(&pool->failures, stack + 1ULL) ?: add_failure(pool, event, stack);
    row->allocations = pool->record->allocations;
    row->count++;
    set_reserved(pool->record, event->reserved_bytes, NULL);
  }
  lock_drop(&pools_state.lock);
  if (!pool) gap_out_of_memory();
  *thread_errno = saved_errno;
}

void pools_add_totals(struct profile_step_end *totals) {
  lock_take(&pools_state.lock);
  MAP_FOR_EACH (entry, &pools_state.pools) {
    const struct profile_pool *pool = ((struct pool *)entry->value)->record;
    totals->allocations += pool->allocations;
    totals->bytes_allocated += pool->bytes;
    totals->live_bytes += pool->live_bytes;
  }
  lock_drop(&pools_state.lock);
}
