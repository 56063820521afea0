// What we know of the program's handles of one type.
//
// An object's memory is never freed, only used again for the same type. So a thread may keep a
// pointer without a lock, and check afterwards that it still stands for the same handle.
#pragma once

#include "preload/record/handle_cache.h"

// The first member of whatever a registry holds.
struct object {
  const void *_Atomic handle; // NULL once withdrawn
  struct object *next_free;
};

struct registry {
  struct lock lock;
  struct map objects;
  struct object *free_list;
};

// An object for a new handle: zeroed, or as its last user left it. NULL if memory ran out.
void *registry_add(struct registry *registry, const void *handle, size_t size);

// Begin before the real call that destroys a handle, since the driver may give the address to
// another thread at once. End after it, which puts the object back if the call failed.
void *registry_remove_begin(struct registry *registry, const void *handle);
void registry_remove_end(struct registry *registry, void *object, const void *handle,
                         bool destroyed);

void *registry_look_up(struct registry *registry, const void *handle);

// Like registry_look_up, but mostly without the lock.
static inline void *registry_find(struct registry *registry, struct thread *thread,
                                  const void *handle) {
  if (!handle) return NULL;
  void **slot = handle_cache_slot(thread, handle, registry);
  const struct object *cached = *slot;
  if (UNLIKELY(!cached || atomic_load_explicit(&cached->handle, memory_order_acquire) != handle))
    *slot = registry_look_up(registry, handle);
  return *slot;
}
