// The table of queues.

#include "hooks/opencl/queues.h"

#include <stdlib.h>

#include "preload/record/gaps.h"

static PER_PROCESS struct {
  struct lock lock;
  struct map by_handle;
  struct queue *_Atomic first;
  uint16_t count;
} queues;

// In the table for a released queue whose state has been used again, if it hid its profiling.
static char released_and_hiding;

struct queue *queues_first(void) {
  return atomic_load_explicit(&queues.first, memory_order_acquire);
}

static struct queue *take_unused(void) {
  for (struct queue *queue = queues.first; queue; queue = queue->next) {
    if (queue->references || queue->submitted != queue->collected) continue;
    uintptr_t key = (uintptr_t)queue->handle;
    if (map_get(&queues.by_handle, key) != queue) return queue;
    map_remove(&queues.by_handle, key);
    if (queue->hides_profiling) map_put(&queues.by_handle, key, &released_and_hiding);
    return queue;
  }
  // Its own cache lines, since each queue may have a thread of its own.
  enum { SIZE = (sizeof(struct queue) + PROFILE_GRANULE - 1) / PROFILE_GRANULE * PROFILE_GRANULE };
  struct queue *queue = aligned_alloc(PROFILE_GRANULE, SIZE);
  if (!queue) return NULL;
  *queue = (struct queue){.number = ++queues.count, .next = queues.first};
  queues.first = queue;
  return queue;
}

static struct queue *add(struct thread *thread, cl_command_queue handle, bool is_new) {
  // Bound now, since they are called with a lock held.
  (void)DRIVER(clGetEventInfo), (void)DRIVER(clGetEventProfilingInfo);
  struct device *device =
      opencl_device(INFO(cl_device_id, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE));
  cl_context context = INFO(cl_context, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT);
  bool spans_devices = !opencl_device_of_context(thread, context);
  cl_bitfield properties = INFO(cl_bitfield, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);

  lock_take(&queues.lock);
  bool was_hiding =
      !is_new && map_get(&queues.by_handle, (uintptr_t)handle) == &released_and_hiding;
  struct queue *queue = take_unused();
  if (queue) {
    free(queue->asked_properties);
    queue->asked_properties = NULL;
    queue->asked_size = 0;
    queue->handle = handle;
    queue->device = device;
    queue->spans_devices = spans_devices;
    queue->out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    queue->waits_for_others = false;
    queue->hides_profiling = was_hiding;
    queue->references = 1;
    queue->transfers = (struct transfer_rows){0};
    map_put(&queues.by_handle, (uintptr_t)handle, queue);
  }
  handle_cache_invalidate();
  lock_drop(&queues.lock);
  if (!queue) gap_out_of_memory();
  return queue;
}

struct queue *queue_register(struct thread *thread, cl_command_queue handle) {
  return add(thread, handle, true);
}

struct queue *queue_find(struct thread *thread, cl_command_queue handle) {
  void **cached = handle_cache_slot(thread, handle, NULL);
  if (*cached || !handle) return *cached;
  lock_take(&queues.lock);
  void *found = map_get(&queues.by_handle, (uintptr_t)handle);
  lock_drop(&queues.lock);
  return *cached = found == &released_and_hiding ? NULL : found;
}

SLOW_PATH struct queue *queue_adopt(struct thread *thread, cl_command_queue handle) {
  return queue_find(thread, handle) ?: add(thread, handle, false);
}

bool queue_hides_profiling(cl_command_queue handle) {
  lock_take(&queues.lock);
  void *found = handle ? map_get(&queues.by_handle, (uintptr_t)handle) : NULL;
  bool hides = found == &released_and_hiding || (found && ((struct queue *)found)->hides_profiling);
  lock_drop(&queues.lock);
  return hides;
}

cl_int on_clRetainCommandQueue(struct call *call, cl_command_queue handle) {
  cl_int status = forward_clRetainCommandQueue(call, handle);
  struct queue *queue = status ? NULL : queue_find(call->thread, handle);
  if (queue) queue->references++;
  return status;
}

cl_int on_clReleaseCommandQueue(struct call *call, cl_command_queue handle) {
  struct queue *queue = queue_find(call->thread, handle);
  // Our events would keep the queue alive, and some drivers cannot answer for them after its end.
  if (queue && queue->references == 1) queues_poll();
  cl_int status = forward_clReleaseCommandQueue(call, handle);
  if (!status && queue && queue->references && !--queue->references) queue_released(queue);
  return status;
}

cl_int on_clReleaseContext(struct call *call, cl_context context) {
  queues_poll();
  return forward_clReleaseContext(call, context);
}

void opencl_command_queued(cl_command_queue handle, bool waits_for_events, bool signals_event) {
  counter_add(&opencl_api, COUNTER_QUEUE_OPERATIONS, 1);
  if (signals_event) counter_add(&opencl_api, COUNTER_EVENT_SIGNALS, 1);
  struct queue *queue = waits_for_events ? queue_of(thread_current, handle) : NULL;
  if (queue) queue->waits_for_others = true;
}
