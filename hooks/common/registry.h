// What we know of the program's handles of one type.
//
// An object's memory is never freed, only used again for the same type. So a thread may keep a
// pointer without a lock, and check afterwards that it still stands for the same handle.
#pragma once

#include "preload/record/handle_cache.h"

// The first member of whatever a registry holds.
struct object {
  const void *_Atomic handle; // NULL once removed
  const struct registry *registry;
  struct object *next_free;
};

struct registry {
  struct lock lock;
  struct map objects;
  struct object *free_list;
};

// An object for a new handle: zeroed, or as its last user left it. NULL if memory ran out.
void *registry_add(struct registry *registry, const void *handle, size_t size);

// Call registry_remove_begin before the real call that destroys a handle, since the driver may give
// the address to another thread at once. Call registry_remove_end afterwards; it puts the object
// back if the call failed.
void *registry_remove_begin(struct registry *registry, const void *handle);
void registry_remove_end(struct registry *registry, void *object, const void *handle,
                         bool destroyed);

void *registry_look_up(struct registry *registry, const void *handle);

void *registry_find_uncached(struct registry *registry, struct thread *thread, const void *handle);

static inline struct object **registry_cache_slot(struct thread *thread, const void *handle) {
  return &thread->objects[((uintptr_t)handle * 0x9e3779b97f4a7c15U >> 48) % THREAD_CACHED_OBJECTS];
}

// Like registry_look_up, but mostly without the lock.
static inline void *registry_find(struct registry *registry, struct thread *thread,
                                  const void *handle) {
  struct object *object = *registry_cache_slot(thread, handle);
  if (LIKELY(handle && object && object->registry == registry &&
             atomic_load_explicit(&object->handle, memory_order_acquire) == handle))
    return object;
  return registry_find_uncached(registry, thread, handle);
}
