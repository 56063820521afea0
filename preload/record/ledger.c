#include "preload/record/ledger.h"

#include <stdlib.h>

#include "preload/record/device_state.h"
#include "preload/record/recording.h"
#include "preload/record/timeline.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

enum { FIRST_TICK_SHIFT = 16 };

PER_PROCESS struct lock ledger_lock;

static PER_PROCESS struct {
  struct map accounts;
  struct profile_header *header;
  struct profile_series *series;
  uint32_t tick_shift, buckets_used;
} ledger;

SLOW_PATH static struct ledger_account *
add_account(const struct call *call, const struct memory *memory, profile_ref stack) {
  struct ledger_account *account = malloc(sizeof *account);
  if (!account) return NULL;
  struct profile_api *api = api_record(call_api(call));
  if (!ledger.header) {
    ledger.header = store_header();
    ledger.tick_shift = FIRST_TICK_SHIFT;
    struct profile_record head = {0};
    ledger.series =
        store_add(RECORD_SERIES, &head, sizeof head, NULL, sizeof *ledger.series - sizeof head);
  }
  struct profile_device *device = memory->device ? memory->device->record : NULL;
  bool is_on_device = device && memory->kind != MEMORY_HOST;
  *account = (struct ledger_account){
      .api = api, .device_usage = is_on_device ? &device->usage : NULL, .kind = memory->kind};
  account->row = STORE_ADD(
      RECORD_ALLOCATIONS, profile_allocations, .api = store_ref(api), .device = store_ref(device),
      .stack = stack, .kind = memory->kind, .pooled = memory->pooled,
      .function = store_text(call->outermost->function->name), .first_tick = call->start);
  account->ref = store_ref(account->row);
  return account;
}

struct ledger_account *ledger_account(const struct call *call, const struct memory *memory,
                                      profile_ref stack) {
  uint64_t key =
      hash_pair(hash_pair((uintptr_t)call->outermost->function, (uintptr_t)memory->device) +
                    api_index(call_api(call)),
                (uint64_t)stack << 8 | memory->kind);
  struct ledger_account *account = map_get(&ledger.accounts, key);
  if (!account && (account = add_account(call, memory, stack)) &&
      !map_put(&ledger.accounts, key, account)) {
    free(account);
    return NULL;
  }
  return account;
}

static void raise_to(uint64_t *most, uint64_t value) {
  if (value > *most) *most = value;
}

// `change` wraps around to subtract.
static void move_usage(struct profile_usage *usage, enum memory_kind kind, uint64_t change) {
  usage->live_bytes += change;
  raise_to(&usage->peak_bytes, usage->live_bytes);
  if (kind != MEMORY_DEVICE) return;
  usage->device_live_bytes += change;
  raise_to(&usage->device_peak_bytes, usage->device_live_bytes);
}

// Call before the row changes. If the row has not changed since the latest peak, it still holds
// what it held then.
static void keep_bytes_at_peak(struct profile_allocations *row) {
  uint64_t epoch = ledger.header->peak_epoch;
  if (row->peak_epoch == epoch) return;
  row->bytes_at_peak = row->bytes - row->freed_bytes;
  atomic_signal_fence(memory_order_release); // in this order, should the process be killed
  row->peak_epoch = epoch;
  atomic_signal_fence(memory_order_release);
}

static void move(const struct ledger_account *account, uint64_t change) {
  struct profile_header *header = ledger.header;
  uint64_t peak = header->usage.peak_bytes;
  move_usage(&header->usage, account->kind, change);
  header->peak_epoch += header->usage.peak_bytes > peak;
  move_usage(&account->api->usage, account->kind, change);
  if (account->device_usage) move_usage(account->device_usage, account->kind, change);
}

void ledger_allocate(struct ledger_account *account, uint64_t bytes) {
  struct profile_allocations *row = account->row;
  keep_bytes_at_peak(row);
  row->count++;
  row->bytes += bytes;
  raise_to(&row->most_live_count, row->count - row->freed_count);
  raise_to(&row->most_live_bytes, row->bytes - row->freed_bytes);
  growth_note(&account->growth, row, row->last_tick, row->count - row->freed_count,
              row->bytes - row->freed_bytes);
  move(account, bytes);
}

void ledger_free(const struct ledger_account *account, uint64_t bytes) {
  keep_bytes_at_peak(account->row);
  account->row->freed_count++;
  account->row->freed_bytes += bytes;
  move(account, -bytes);
}

void ledger_undo_free(const struct ledger_account *account, uint64_t bytes) {
  keep_bytes_at_peak(account->row);
  account->row->freed_count--;
  account->row->freed_bytes -= bytes;
  move(account, bytes);
}

static void halve_series(struct profile_series *series) {
  for (uint32_t from = 0; from < ledger.buckets_used; from++) {
    if (from % 2 == 0) series->buckets[from / 2].most_bytes = series->buckets[from].most_bytes;
    raise_to(&series->buckets[from / 2].most_bytes, series->buckets[from].most_bytes);
    series->buckets[from / 2].last_bytes = series->buckets[from].last_bytes;
  }
  ledger.buckets_used = (ledger.buckets_used + 1) / 2;
  ledger.tick_shift++;
}

SLOW_PATH static void extend_series(struct profile_series *series, uint64_t elapsed) {
  while (elapsed >> ledger.tick_shift >= PROFILE_SERIES_BUCKETS) halve_series(series);
  uint64_t level = ledger.buckets_used ? series->buckets[ledger.buckets_used - 1].last_bytes : 0;
  for (; ledger.buckets_used <= elapsed >> ledger.tick_shift; ledger.buckets_used++)
    series->buckets[ledger.buckets_used].most_bytes =
        series->buckets[ledger.buckets_used].last_bytes = level;
  series->tick_shift = ledger.tick_shift;
  series->buckets_used = ledger.buckets_used;
}

void ledger_mark(struct thread *thread, const struct ledger_account *account, uint64_t tick) {
  const struct profile_header *header = ledger.header;
  struct profile_series *series = ledger.series;
  uint64_t elapsed = tick > header->start_tick ? tick - header->start_tick : 0;
  if (UNLIKELY(elapsed >> ledger.tick_shift >= ledger.buckets_used)) extend_series(series, elapsed);
  raise_to(&series->buckets[ledger.buckets_used - 1].most_bytes, header->usage.live_bytes);
  series->buckets[ledger.buckets_used - 1].last_bytes = header->usage.live_bytes;
  if (timeline_is_on() && thread)
    timeline_add(thread, (struct profile_event){tick, 0, account->api->usage.live_bytes,
                                                store_ref(account->api), EVENT_MEMORY, 0});
}

static void rank_holder(struct profile_failure *failure, const struct profile_allocations *row) {
  uint64_t live_bytes = row->bytes - row->freed_bytes;
  size_t place = PROFILE_HOLDERS;
  for (; place && failure->holders[place - 1].bytes < live_bytes; place--)
    if (place < PROFILE_HOLDERS) failure->holders[place] = failure->holders[place - 1];
  if (place == PROFILE_HOLDERS) return;
  failure->holders[place].allocations = store_ref(row);
  failure->holders[place].bytes = live_bytes;
}

void ledger_name_holders(struct profile_failure *failure) {
  lock_take(&ledger_lock);
  failure->live_bytes = store_header()->usage.live_bytes;
  MAP_FOR_EACH (entry, &ledger.accounts)
    rank_holder(failure, ((struct ledger_account *)entry->value)->row);
  lock_drop(&ledger_lock);
}
