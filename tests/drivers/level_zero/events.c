// Events, their pools, and fences.
#include "driver.h"

#include "tests/drivers/paced/log.h"

struct _ze_event_pool_handle_t {
  ze_context_handle_t context;
  uint32_t flags, counter_flags, count, live;
  bool abandoned, taken[];
};

static ze_result_t pool_create(ze_context_handle_t context, const ze_event_pool_desc_t *desc,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *out) {
  LOCKED;
  bool timestamps = desc->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP;
  REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_POOL_DESC && desc->count, "a bad pool descriptor");
  REQUIRE(!(timestamps && desc->flags & ZE_EVENT_POOL_FLAG_IPC), "timestamps in an IPC pool");
  if (timestamps && settings.fault == NO_POOLS) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  *out = zeroed(sizeof **out + desc->count);
  **out = (struct _ze_event_pool_handle_t){context, desc->flags, .count = desc->count};
  for (const struct flags_desc *next = desc->pNext; next; next = next->next)
    if (next->stype == COUNTER_POOL_STYPE) (*out)->counter_flags = next->flags ?: COUNTER_IMMEDIATE;
  context->pools++;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t pool_destroy(ze_event_pool_handle_t pool) {
  LOCKED;
  pool->context->pools--;
  // Like Intel's driver, this lets it go. Its events are then of no more use.
  pool->abandoned = pool->live;
  if (pool->abandoned)
    tally_add(tally_of("", "pool destroyed with events"), 0, 0);
  else
    free(pool);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t pool_get_flags(ze_event_pool_handle_t pool, ze_event_pool_flags_t *flags) {
  *flags = pool->flags;
  return ZE_RESULT_SUCCESS;
}

TABLE(EventPool, event_pool) {
  table->pfnCreate = pool_create;
  table->pfnDestroy = pool_destroy;
  NEWER(9, 7, pool_get_flags);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create(ze_event_pool_handle_t pool, const ze_event_desc_t *desc,
                          ze_event_handle_t *out) {
  LOCKED;
  REQUIRE(desc->stype == ZE_STRUCTURE_TYPE_EVENT_DESC, "a bad event descriptor");
  REQUIRE(desc->index < pool->count && !pool->taken[desc->index], "an event's index");
  pool->taken[desc->index] = true;
  pool->live++;
  *NEW(*out) =
      (struct _ze_event_handle_t){pool->context,
                                  pool,
                                  desc->index,
                                  pool->counter_flags,
                                  .host_visible = pool->flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                                  .timestamps = pool->flags & ZE_EVENT_POOL_FLAG_KERNEL_TIMESTAMP};
  tally_add(tally_of("", "events"), 0, 0);
  return ZE_RESULT_SUCCESS;
}

ze_result_t counter_event_create(ze_context_handle_t context, ze_device_handle_t device,
                                 const struct flags_desc *desc, ze_event_handle_t *out) {
  *NEW(*out) = (struct _ze_event_handle_t){
      context, .host_visible = desc->flags & COUNTER_HOST_VISIBLE,
      .counter_flags = desc->flags & (COUNTER_IMMEDIATE | COUNTER_REGULAR) ?: COUNTER_IMMEDIATE,
      .timestamps = desc->flags & COUNTER_TIMESTAMPS};
  return ZE_RESULT_SUCCESS;
}

ze_result_t event_address(ze_event_handle_t event, uint64_t *value, uint64_t *address) {
  *value = 0;
  *address = (uintptr_t)&event->signalled;
  return event->timestamps ? ZE_RESULT_ERROR_INVALID_ARGUMENT : ZE_RESULT_SUCCESS;
}

void event_unuse(ze_event_handle_t event) {
  if (event && !--event->uses && event->destroyed) free(event);
}

static ze_result_t destroy(ze_event_handle_t event) {
  LOCKED;
  REQUIRE(event->counter_flags || !event->uses, "destroying an event that the device uses");
  if (event->pool) {
    event->pool->taken[event->index] = false;
    event->pool->live--;
  }
  event->destroyed = true;
  if (!event->uses) free(event);
  return ZE_RESULT_SUCCESS;
}

static bool is_signalled(const void *subject) {
  const struct _ze_event_handle_t *event = subject;
  return event->counter_flags ? event->reached == event->submitted : event->signalled;
}

static ze_result_t host_signal(ze_event_handle_t event) {
  LOCKED;
  REQUIRE(!event->counter_flags, "signalling a counter-based event from the host");
  event->signalled = true;
  if (!settings.lag) streams_drain();
  return ZE_RESULT_SUCCESS;
}

static ze_result_t reset(ze_event_handle_t event) {
  if (settings.fault == NO_RESET && event->timestamps) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  REQUIRE(!event->orphaned, "resetting an event whose list is gone");
  REQUIRE(!event->counter_flags, "resetting a counter-based event");
  REQUIRE(event->reached == event->submitted, "resetting an event that the device will signal");
  REQUIRE(!event->ordering, "resetting an event that its own list still waits for");
  event->signalled = event->converted = false;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t host_reset(ze_event_handle_t event) {
  if (settings.instant) return reset(event);
  LOCKED;
  return reset(event);
}

static ze_result_t wait_for(ze_event_handle_t event, uint64_t timeout) {
  LOCKED;
  REQUIRE(event->host_visible, "waiting for an event that the host cannot see");
  // Polling moves the work on, but a single look leaves the lag as it is.
  if (!timeout && event->in_order && event->asked != event->submitted) {
    event->asked = event->submitted;
    return is_signalled(event) ? ZE_RESULT_SUCCESS : ZE_RESULT_NOT_READY;
  }
  return stream_wait(&event->signaller, is_signalled, event, timeout);
}

static ze_result_t synchronize(ze_event_handle_t event, uint64_t timeout) {
  REQUIRE(settings.fault != INTEL || timeout || !event->in_order || !event->timestamps,
          "a wait of no time that may wait for the whole engine");
  return wait_for(event, timeout);
}

static bool would_spin(ze_event_handle_t event) {
  return settings.fault == INTEL && (event->converted || event->counter_flags) &&
         event->timestamps && !is_signalled(event);
}

static ze_result_t query(ze_event_handle_t event) {
  REQUIRE(!would_spin(event), "a query that would spin");
  return wait_for(event, 0);
}

static ze_result_t read_stamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *out) {
  REQUIRE(!event->pool || !event->pool->abandoned, "asking about an event whose pool is gone");
  REQUIRE(!event->orphaned, "asking about an event whose list is gone");
  REQUIRE(!would_spin(event), "a query that would spin");
  REQUIRE(event->timestamps, "asking for the timestamp of an event that has none");
  REQUIRE(event->host_visible, "asking for a timestamp that the host cannot see");
  if (!is_signalled(event) || settings.fault == NEVER_READY) return ZE_RESULT_NOT_READY;
  ze_kernel_timestamp_data_t stamp = event->stamp;
  if (settings.fault == ZERO) stamp = (ze_kernel_timestamp_data_t){0, 0};
  if (settings.fault == NO_START) stamp.kernelStart = 0;
  if (settings.fault == REVERSED)
    stamp = (ze_kernel_timestamp_data_t){stamp.kernelEnd, stamp.kernelStart};
  out->global = out->context = stamp;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t query_timestamp(ze_event_handle_t event, ze_kernel_timestamp_result_t *out) {
  if (settings.instant) return read_stamp(event, out);
  LOCKED;
  if (settings.paced) {
    spend_reading_time();
    streams_drain();
  }
  return read_stamp(event, out);
}

TABLE(Event, event) {
  table->pfnCreate = create;
  table->pfnDestroy = destroy;
  table->pfnHostSignal = host_signal;
  table->pfnHostSynchronize = synchronize;
  table->pfnQueryStatus = query;
  table->pfnHostReset = host_reset;
  table->pfnQueryKernelTimestamp = query_timestamp;
  NEWER(15, 11, counter_event_create);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t fence_create(ze_command_queue_handle_t queue, const ze_fence_desc_t *desc,
                                ze_fence_handle_t *out) {
  NEW(*out)->stream = (struct stream *)queue;
  (*out)->signalled = desc->flags & ZE_FENCE_FLAG_SIGNALED;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t fence_destroy(ze_fence_handle_t fence) {
  free(fence);
  return ZE_RESULT_SUCCESS;
}

static bool fence_is_signalled(const void *fence) {
  return ((const struct _ze_fence_handle_t *)fence)->signalled;
}

static ze_result_t fence_synchronize(ze_fence_handle_t fence, uint64_t timeout) {
  LOCKED;
  return stream_wait(&fence->stream, fence_is_signalled, fence, timeout);
}

static ze_result_t fence_query(ze_fence_handle_t fence) { return fence_synchronize(fence, 0); }

static ze_result_t fence_reset(ze_fence_handle_t fence) {
  LOCKED;
  fence->signalled = false;
  return ZE_RESULT_SUCCESS;
}

TABLE(Fence, fence) {
  table->pfnCreate = fence_create;
  table->pfnDestroy = fence_destroy;
  table->pfnHostSynchronize = fence_synchronize;
  table->pfnQueryStatus = fence_query;
  table->pfnReset = fence_reset;
  return ZE_RESULT_SUCCESS;
}
