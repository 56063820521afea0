#include "hooks/common/registry.h"

#include <stdlib.h>
#include <string.h>

// Each object gets its own cache lines, since each may be used by a different thread.
static struct object *new_object(const struct registry *registry, size_t size) {
  size = (size + PROFILE_GRANULE - 1) / PROFILE_GRANULE * PROFILE_GRANULE;
  struct object *object = aligned_alloc(PROFILE_GRANULE, size);
  if (!object) return NULL;
  memset(object, 0, size);
  object->registry = registry;
  return object;
}

static void add_to_free_list(struct registry *registry, struct object *object) {
  object->next_free = registry->free_list;
  registry->free_list = object;
}

static struct object *enter(struct registry *registry, struct object *object, const void *handle) {
  if (!object) return NULL;
  if (!map_put(&registry->objects, (uintptr_t)handle, object)) {
    add_to_free_list(registry, object);
    return NULL;
  }
  atomic_store_explicit(&object->handle, handle, memory_order_release);
  return object;
}

void *registry_add(struct registry *registry, const void *handle, size_t size) {
  if (!handle) return NULL;
  lock_take(&registry->lock);
  // An object is already there if an earlier handle ended with its parent, without a call of its
  // own.
  struct object *object = map_get(&registry->objects, (uintptr_t)handle);
  if (!object) {
    object = registry->free_list;
    if (object) registry->free_list = object->next_free;
    object = enter(registry, object ?: new_object(registry, size), handle);
  }
  lock_drop(&registry->lock);
  return object;
}

void *registry_remove_begin(struct registry *registry, const void *handle) {
  if (!handle) return NULL;
  lock_take(&registry->lock);
  struct object *object = map_remove(&registry->objects, (uintptr_t)handle);
  if (object) object->handle = NULL;
  lock_drop(&registry->lock);
  return object;
}

void registry_remove_end(struct registry *registry, void *object, const void *handle,
                         bool destroyed) {
  if (!object) return;
  lock_take(&registry->lock);
  if (destroyed)
    add_to_free_list(registry, object);
  else
    enter(registry, object, handle);
  lock_drop(&registry->lock);
}

OUT_OF_LINE void *registry_look_up(struct registry *registry, const void *handle) {
  lock_take(&registry->lock);
  void *object = map_get(&registry->objects, (uintptr_t)handle);
  lock_drop(&registry->lock);
  return object;
}

// The handle cache has two entries to a set, so two handles that collide still take no lock.
OUT_OF_LINE void *registry_find_uncached(struct registry *registry, struct thread *thread,
                                         const void *handle) {
  if (!handle) return NULL;
  void **slot = handle_cache_slot(thread, handle, registry);
  struct object *object = *slot;
  if (!object || atomic_load_explicit(&object->handle, memory_order_acquire) != handle)
    *slot = object = registry_look_up(registry, handle);
  if (object) *registry_cache_slot(thread, handle) = object;
  return object;
}
