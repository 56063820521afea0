// A per-thread memo from a pair of handles to what a hook has found out about them, such as a
// kernel and a device to their work row. It spares the hot path every lock.
#pragma once

#include "preload/record/thread.h"
#include "report/support/hash.h"

extern _Atomic uint64_t handle_cache_epoch;

// Call when a handle that may be cached can come to mean something else.
static inline void handle_cache_invalidate(void) {
  atomic_fetch_add_explicit(&handle_cache_epoch, 1, memory_order_release);
}

// Returns the slot for this pair, which holds NULL until the caller fills it in. The slot is valid
// until the thread's next use of the cache.
static inline void **handle_cache_slot(struct thread *thread, const void *first,
                                       const void *second) {
  uint64_t epoch = atomic_load_explicit(&handle_cache_epoch, memory_order_acquire);
  // Each set has two entries, the newer first.
  uint64_t mixed = ((uintptr_t)first + 2 * (uintptr_t)second) * 0x9e3779b97f4a7c15U;
  size_t place = (mixed >> 48) % (THREAD_CACHED_HANDLES / 2);
  struct cached_handles *entries = &thread->handles[2 * place];
  for (struct cached_handles *entry = entries; entry < entries + 2; entry++)
    if (LIKELY(entry->first == first && entry->second == second && entry->epoch == epoch))
      return &entry->value;
  entries[1] = entries[0];
  entries[0] = (struct cached_handles){first, second, epoch, NULL};
  return &entries->value;
}
