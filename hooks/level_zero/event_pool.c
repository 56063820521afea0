#include "hooks/level_zero/event_pool.h"

#include <stdlib.h>

#include "level_zero_functions.h"

enum { SLAB_EVENTS = 256 };

// One of the driver's pools.
struct slab {
  ze_event_pool_handle_t handle;
  uint32_t used;
  struct slab *next;
  struct own_event events[SLAB_EVENTS];
};

struct event_pool {
  ze_context_handle_t context;
  ze_device_handle_t device;
  struct event_pool *next;

  struct lock lock; // guards the rest
  struct own_event *free_list;
  struct slab *slabs; // newest first
  bool refused;       // the driver cannot make such events
  bool has_lost_events;
  ze_command_list_handle_t unused_list; // see own_event_keep_plain
  unsigned unused_list_length;
};

static PER_PROCESS struct lock pools_lock;
static PER_PROCESS struct event_pool *pools;

// This also binds them, which must not happen later, under a lock.
static bool loader_can_time(void) {
  return REAL_zeEventPoolCreate && REAL_zeEventPoolDestroy && REAL_zeEventCreate &&
         REAL_zeEventDestroy && REAL_zeEventHostReset && REAL_zeEventQueryStatus &&
         REAL_zeEventQueryKernelTimestamp && REAL_zeCommandListAppendSignalEvent &&
         REAL_zeCommandListAppendBarrier && REAL_zeCommandListAppendEventReset &&
         REAL_zeCommandListCreate && REAL_zeCommandListReset && REAL_zeCommandListDestroy;
}

SLOW_PATH struct event_pool *event_pool_of(ze_context_handle_t context, ze_device_handle_t device) {
  if (!loader_can_time()) return NULL;
  lock_take(&pools_lock);
  struct event_pool *pool = pools;
  while (pool && (pool->context != context || pool->device != device)) pool = pool->next;
  if (!pool && (pool = malloc(sizeof *pool))) {
    *pool = (struct event_pool){.context = context, .device = device, .next = pools};
    pools = pool;
  }
  lock_drop(&pools_lock);
  return pool;
}

static struct slab *slab_with_room(struct event_pool *pool) {
  if (pool->refused) return NULL;
  if (pool->slabs && pool->slabs->used < SLAB_EVENTS) return pool->slabs;
  struct slab *slab = calloc(1, sizeof *slab);
  if (!slab) return NULL;
  ze_event_pool_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                               .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE |
                                        ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP,
                               .count = SLAB_EVENTS};
  if (REAL_zeEventPoolCreate(pool->context, &desc, 1, &pool->device, &slab->handle)) {
    pool->refused = true;
    free(slab);
    return NULL;
  }
  slab->next = pool->slabs;
  return pool->slabs = slab;
}

static bool create_at(struct own_event *event, ze_event_pool_handle_t pool, uint32_t index) {
  *event = (struct own_event){.pool = pool, .index = index};
  ze_event_desc_t desc = {
      .stype = ZE_STRUCTURE_TYPE_EVENT_DESC, .index = index, .signal = ZE_EVENT_SCOPE_FLAG_HOST};
  if (REAL_zeEventCreate(pool, &desc, &event->handle)) event->handle = NULL;
  return event->handle;
}

static struct own_event *create(struct event_pool *pool) {
  struct slab *slab = slab_with_room(pool);
  struct own_event *event = slab ? &slab->events[slab->used] : NULL;
  if (!event || !create_at(event, slab->handle, slab->used)) return NULL;
  // An event that cannot be reset would show its first command's time for every later one.
  pool->refused = !slab->used++ && REAL_zeEventHostReset(event->handle);
  return pool->refused ? NULL : event;
}

SLOW_PATH struct own_event *event_pool_take(struct event_pool *pool) {
  lock_take(&pool->lock);
  struct own_event *event = pool->free_list ?: create(pool);
  if (event) pool->free_list = event->next;
  lock_drop(&pool->lock);
  return event;
}

void event_pool_return(struct event_pool *pool, struct own_event *events) {
  if (!events) return;
  struct own_event *last = events;
  while (last->next) last = last->next;
  lock_take(&pool->lock);
  last->next = pool->free_list;
  pool->free_list = events;
  lock_drop(&pool->lock);
}

void event_pool_replace(struct event_pool *pool, struct own_event *events) {
  for (struct own_event *event = events, *next; event; event = next) {
    next = event->next;
    REAL_zeEventDestroy(event->handle);
    if (create_at(event, event->pool, event->index)) event_pool_return(pool, event);
  }
}

void event_pool_lose(struct event_pool *pool, struct own_event *events) {
  lock_take(&pool->lock);
  pool->has_lost_events |= events != NULL;
  lock_drop(&pool->lock);
}

SLOW_PATH bool own_event_keep_plain(struct event_pool *pool, struct own_event *event) {
  ze_command_list_desc_t desc = {.stype = ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC};
  lock_take(&pool->lock);
  if (!pool->unused_list &&
      REAL_zeCommandListCreate(pool->context, pool->device, &desc, &pool->unused_list))
    pool->unused_list = NULL;
  if (pool->unused_list) {
    event->stays_plain = !REAL_zeCommandListAppendEventReset(pool->unused_list, event->handle);
    if (++pool->unused_list_length % SLAB_EVENTS == 0) REAL_zeCommandListReset(pool->unused_list);
  }
  lock_drop(&pool->lock);
  return event->stays_plain;
}

static void destroy(struct event_pool *pool) {
  if (pool->unused_list) REAL_zeCommandListDestroy(pool->unused_list);
  for (struct slab *slab = pool->slabs, *next; slab; slab = next) {
    next = slab->next;
    for (uint32_t i = 0; !pool->has_lost_events && i < slab->used; i++)
      if (slab->events[i].handle) REAL_zeEventDestroy(slab->events[i].handle);
    if (!pool->has_lost_events) REAL_zeEventPoolDestroy(slab->handle);
    free(slab);
  }
  free(pool);
}

static struct event_pool *unlink_one_of(ze_context_handle_t context) {
  lock_take(&pools_lock);
  struct event_pool **link = &pools;
  while (*link && (*link)->context != context) link = &(*link)->next;
  struct event_pool *pool = *link;
  if (pool) *link = pool->next;
  lock_drop(&pools_lock);
  return pool;
}

void event_pools_end_context(ze_context_handle_t context) {
  for (struct event_pool *pool; (pool = unlink_one_of(context));) destroy(pool);
}
