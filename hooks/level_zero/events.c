#include "hooks/level_zero/events.h"

#include "level_zero_functions.h"

struct pool {
  struct object object;
  struct event_traits traits;
  atomic_uint live_events;
};

PER_PROCESS struct registry level_zero_events;
static PER_PROCESS struct registry pools;

void event_note_signal(struct event *event, const struct call *call, struct signal signal) {
  // A wait for a stale event may return at once, and then tells nothing.
  bool is_stale = event_is_stale(event, signal.list);
  bool covers = signal.list && (signal.follows_all || signal.list->in_order) && !is_stale;
  atomic_store_explicit(&event->used, true, memory_order_relaxed);
  atomic_store_explicit(&event->tick, call->start, memory_order_relaxed);
  atomic_store_explicit(&event->list, signal.list, memory_order_release);
  atomic_store_explicit(&event->number, signal.times_it || !is_stale ? signal.number : 0,
                        memory_order_release);
  atomic_store_explicit(&event->covers_below, covers ? pending_next(&signal.list->pending) : 0,
                        memory_order_release);
  atomic_store_explicit(&event->batched, signal.batched, memory_order_relaxed);
  atomic_store_explicit(&event->is_borrowed, signal.times_it, memory_order_release);
}

OUT_OF_LINE void event_read_last(struct event *event, enum last_reading reading) {
  struct list *list = event->list;
  uint64_t number = event->number;
  if (!atomic_exchange(&event->is_borrowed, false) || !list) return;
  if (reading != READ_NOTHING &&
      pending_collect_one(&list->pending, number, reading == READ_FINISHED))
    return;
  if (pending_abandon(&list->pending, number, number)) untimed_record_gap(UNTIMED_EVENT_REUSED);
}

// The program may destroy a plain event only once the device is done with it. But one that gives up
// on a hung device does so anyway, and then a query on an in-order list could spin.
static void read_before_end(struct event *event) {
  const struct list *list = event ? event->list : NULL;
  if (list) event_stop_borrowing(event, list->may_be_in_order ? READ_IF_READY : READ_FINISHED);
}

static struct event_traits plain_traits(void) {
  return (struct event_traits){.on_immediate = true, .on_regular = true};
}

static struct event_traits counter_traits(uint32_t flags) {
  return (struct event_traits){.has_timestamps = flags & COUNTER_FLAGS_TIMESTAMPS,
                               .host_visible = flags & COUNTER_FLAG_HOST_VISIBLE,
                               .counter_based = true,
                               .on_immediate = flags & COUNTER_FLAG_IMMEDIATE ||
                                               !(flags & COUNTER_FLAG_REGULAR),
                               .on_regular = flags & COUNTER_FLAG_REGULAR};
}

ze_result_t on_zeEventPoolCreate(struct call *call, ze_context_handle_t context,
                                 const ze_event_pool_desc_t *desc, uint32_t device_count,
                                 ze_device_handle_t *devices, ze_event_pool_handle_t *handle) {
  ze_result_t result =
      forward_zeEventPoolCreate(call, context, desc, device_count, devices, handle);
  if (!result) object_made(call, OBJECT_EVENT_POOL, *handle);
  struct pool *pool = result || !desc ? NULL : registry_add(&pools, *handle, sizeof *pool);
  if (!pool) return result;
  const struct counter_based_desc *counter = chain_find(desc->pNext, STYPE_COUNTER_BASED_POOL);
  pool->traits = counter ? counter_traits(counter->flags) : plain_traits();
  pool->traits.has_timestamps =
      desc->flags & (ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP | POOL_FLAG_MAPPED_TIMESTAMP);
  pool->traits.host_visible = desc->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE;
  pool->live_events = 0;
  return result;
}

// Drivers let a pool go before its events, which we must then never ask about again.
static void release_events_of(const struct pool *pool) {
  lock_take(&level_zero_events.lock);
  MAP_FOR_EACH (entry, &level_zero_events.objects) {
    struct event *event = entry->value;
    if (event->pool != pool) continue;
    read_before_end(event);
    event->pool = NULL;
  }
  lock_drop(&level_zero_events.lock);
}

ze_result_t on_zeEventPoolDestroy(struct call *call, ze_event_pool_handle_t handle) {
  object_released(OBJECT_EVENT_POOL, handle);
  struct pool *pool = registry_remove_begin(&pools, handle);
  if (pool && pool->live_events) release_events_of(pool);
  ze_result_t result = forward_zeEventPoolDestroy(call, handle);
  registry_remove_end(&pools, pool, handle, !result);
  return result;
}

static void add_event(ze_event_handle_t handle, struct event_traits traits, struct pool *pool) {
  struct event *event = registry_add(&level_zero_events, handle, sizeof *event);
  if (!event) return;
  event_stop_borrowing(event, READ_NOTHING);
  event->traits = traits;
  event->pool = pool;
  if (pool) pool->live_events++;
  event->used = false;
  event->list = NULL;
  event->capture = 0;
}

ze_result_t on_zeEventCreate(struct call *call, ze_event_pool_handle_t pool_handle,
                             const ze_event_desc_t *desc, ze_event_handle_t *event) {
  ze_result_t result = forward_zeEventCreate(call, pool_handle, desc, event);
  if (result) return result;
  object_made(call, OBJECT_EVENT, *event);
  // A pool that we did not see made is another process's.
  struct pool *pool = registry_find(&pools, call->thread, pool_handle);
  add_event(*event, pool ? pool->traits : plain_traits(), pool);
  return result;
}

ze_result_t on_zeEventCounterBasedCreate(struct call *call, ze_context_handle_t context,
                                         ze_device_handle_t device, void *desc, void *event) {
  ze_result_t result = forward_zeEventCounterBasedCreate(call, context, device, desc, event);
  if (!result) object_made(call, OBJECT_EVENT, *(void **)event);
  uint32_t flags = !result && desc ? ((const struct counter_based_desc *)desc)->flags
                                   : COUNTER_FLAG_IMMEDIATE | COUNTER_FLAG_REGULAR;
  if (!result) add_event(*(ze_event_handle_t *)event, counter_traits(flags), NULL);
  return result;
}

ze_result_t on_zexCounterBasedEventCreate(struct call *call, ze_context_handle_t context,
                                          ze_device_handle_t device, void *device_address,
                                          void *host_address, uint64_t value, void *desc,
                                          void *event) {
  ze_result_t result = forward_zexCounterBasedEventCreate(call, context, device, device_address,
                                                          host_address, value, desc, event);
  if (!result) object_made(call, OBJECT_EVENT, *(void **)event);
  if (!result)
    add_event(*(ze_event_handle_t *)event,
              counter_traits(COUNTER_FLAG_IMMEDIATE | COUNTER_FLAG_REGULAR), NULL);
  return result;
}

ze_result_t on_zeEventDestroy(struct call *call, ze_event_handle_t handle) {
  object_released(OBJECT_EVENT, handle);
  struct event *event = registry_remove_begin(&level_zero_events, handle);
  read_before_end(event);
  ze_result_t result = forward_zeEventDestroy(call, handle);
  if (event && event->pool && !result) event->pool->live_events--;
  registry_remove_end(&level_zero_events, event, handle, !result);
  return result;
}

ze_result_t on_zeEventHostReset(struct call *call, ze_event_handle_t handle) {
  struct event *event = event_find(call, handle);
  if (event)
    event_stop_borrowing(event, event->traits.counter_based ? READ_IF_READY : READ_FINISHED);
  ze_result_t result = forward_zeEventHostReset(call, handle);
  if (event && !result) atomic_store_explicit(&event->used, false, memory_order_relaxed);
  return result;
}

ze_result_t on_zeEventHostSignal(struct call *call, ze_event_handle_t handle) {
  struct event *event = event_find(call, handle);
  event_stop_borrowing(event, READ_IF_READY);
  ze_result_t result = forward_zeEventHostSignal(call, handle);
  if (result) return result;
  if (event) event_note_signal(event, call, (struct signal){0});
  counter_add(&level_zero_api, COUNTER_EVENT_SIGNALS, 1);
  return result;
}
