#include "preload/record/communicators.h"

#include <stdlib.h>
#include <string.h>

#include "preload/processor.h"
#include "preload/record/gaps.h"
#include "preload/record/recording.h"
#include "preload/shared_map.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

// Freed communicators keep their records, which can explain a hang, until there are REUSED_FROM.
enum { REUSED_FROM = 64, COMMUNICATOR_LIMIT = 1024, RECENT_BITS = 6 };

// Never freed, so a stale pointer is safe to check.
struct communicator {
  _Atomic uintptr_t handle;                    // 0 once the program has freed it
  struct profile_communicator *record;         // `held`, until its user notices `stored`
  struct profile_communicator *_Atomic stored; // NULL until the process has a profile
  const struct api *api;
  struct communicator *next;
  struct profile_communicator held;
};

static PER_PROCESS struct {
  struct lock lock; // guards the list
  struct communicator *first;
  size_t count;
  atomic_bool has_profile;
  struct shared_map by_handle;
  struct communicator *_Atomic recent[1 << RECENT_BITS];
} all;

static struct profile_communicator *record_of(struct communicator *communicator) {
  struct profile_communicator *stored = communicator->stored;
  if (UNLIKELY(stored && communicator->record != stored)) {
    size_t start = offsetof(struct profile_communicator, flags);
    memcpy((char *)stored + start, (char *)&communicator->held + start, sizeof *stored - start);
    communicator->record = stored;
  }
  return communicator->record;
}

// Two threads may race to store a communicator. The loser's record is left with no id.
__attribute__((no_sanitize("thread"))) static void store(struct communicator *communicator) {
  if (communicator->stored) return;
  struct profile_communicator *stored = store_add(RECORD_COMMUNICATOR, &communicator->held,
                                                  sizeof communicator->held, NULL, 0),
                              *none = NULL;
  stored->api = store_ref(api_record(communicator->api));
  if (!atomic_compare_exchange_strong(&communicator->stored, &none, stored)) stored->id = 0;
}

void communicators_write_held(void) {
  lock_take(&all.lock);
  all.has_profile = true;
  struct communicator *first = all.first;
  lock_drop(&all.lock);
  for (struct communicator *each = first; each; each = each->next) store(each);
}

static struct communicator *take(const struct api *api, uintptr_t handle) {
  lock_take(&all.lock);
  struct communicator *taken = all.count < REUSED_FROM ? NULL : all.first;
  while (taken && (taken->handle || taken->api != api)) taken = taken->next;
  if (!taken && all.count < COMMUNICATOR_LIMIT && (taken = calloc(1, sizeof *taken))) {
    taken->record = &taken->held;
    taken->api = api;
    taken->next = all.first;
    all.first = taken;
    all.count++;
  }
  if (taken) taken->handle = handle;
  lock_drop(&all.lock);
  return taken;
}

void communicator_add(const struct api *api, uintptr_t handle, struct membership membership) {
  communicator_remove(handle); // an earlier communicator with this handle was freed unseen
  struct communicator *communicator = take(api, handle);
  if (!communicator) {
    GAP_RECORD_ONCE("too_many_communicators",
                    "ranks are compared in only %d communicators at a time", COMMUNICATOR_LIMIT);
    return;
  }
  struct profile_communicator *record = record_of(communicator);
  __atomic_store_n(&record->id, 0, __ATOMIC_SEQ_CST);
  record->flags = membership.is_world ? COMMUNICATOR_WORLD : 0;
  record->member = membership.member;
  record->size = membership.size;
  record->created_tick = record->last_tick = ticks_now();
  record->entered = record->longest_pauses[0] = record->longest_pauses[1] = 0;
  record->latest[0].digest = 0;
  __atomic_store_n(&record->id, membership.id, __ATOMIC_SEQ_CST);
  if (all.has_profile) store(communicator);
  shared_map_swap(&all.by_handle, handle, communicator);
}

void communicator_remove(uintptr_t handle) {
  struct communicator *communicator = shared_map_swap(&all.by_handle, handle, NULL);
  if (!communicator) return;
  record_of(communicator)->flags |= COMMUNICATOR_FREED;
  communicator->handle = 0;
}

struct communicator *communicator_find(uintptr_t handle) {
  struct communicator *_Atomic *recent =
      &all.recent[handle * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
  struct communicator *found = *recent;
  if (LIKELY(found && found->handle == handle && handle)) return found;
  if ((found = shared_map_get(&all.by_handle, handle))) *recent = found;
  return found;
}

uint64_t communicator_child_id(const struct communicator *parent, uint64_t part) {
  return hash_pair(hash_pair(parent->record->id, parent->record->entered), part) ?: 1;
}

SLOW_PATH static void note_pause(uint64_t longest[2], uint64_t pause) {
  longest[1] = pause < longest[0] ? pause : longest[0];
  if (pause > longest[0]) longest[0] = pause;
}

void communicator_enter(struct communicator *communicator, struct profile_operation operation,
                        uint64_t tick) {
  struct profile_communicator *record = record_of(communicator);
  uint64_t number = record->entered + 1;
  if (UNLIKELY(tick > record->last_tick + record->longest_pauses[1]) && number > 1)
    note_pause(record->longest_pauses, tick - record->last_tick);
  record->last_tick = tick;
  if (operation.traits & COLLECTIVE_UNEVEN) operation.bytes = 0;
  // The digest is a running sum, so once two members differ, they differ for good.
  uint64_t own = hash_pair(operation.bytes ^ (uint64_t)operation.root << 40,
                           number << 16 | operation.kind << 8 | operation.traits);
  operation.digest = record->latest[record->entered % PROFILE_OPERATIONS].digest + (own >> 24);
  record->latest[number % PROFILE_OPERATIONS] = operation;
  __atomic_store_n(&record->entered, number, __ATOMIC_RELEASE);
}

void communicator_take_back(struct communicator *communicator) {
  record_of(communicator)->entered--;
}
