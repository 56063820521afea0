#include "hooks/common/registry.h"

#include <stdlib.h>
#include <string.h>

// It gets cache lines of its own, since each may have a thread of its own.
static struct object *new_object(size_t size) {
  size = (size + PROFILE_GRANULE - 1) / PROFILE_GRANULE * PROFILE_GRANULE;
  void *object = aligned_alloc(PROFILE_GRANULE, size);
  return object ? memset(object, 0, size) : NULL;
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
  // One is there already if its handle ended with a parent, without a call of its own.
  struct object *object = map_get(&registry->objects, (uintptr_t)handle);
  if (!object) {
    object = registry->free_list;
    if (object) registry->free_list = object->next_free;
    object = enter(registry, object ?: new_object(size), handle);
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
