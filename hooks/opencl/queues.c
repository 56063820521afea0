// The table of queues.

#include "hooks/opencl/queues.h"

#include <stdlib.h>

#include "preload/record/gaps.h"

PER_PROCESS struct registry opencl_queues;

// Mesa 22's rusticl says so, and then gives every command the same two times.
static bool lacks_timer(cl_device_id id) {
  size_t resolution = 1;
  DRIVER(clGetDeviceInfo)
  (id, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof resolution, &resolution, NULL);
  return !resolution;
}

// Asked about a command that has just finished, its driver may flush the caches behind all that is
// queued, and wait for that.
static bool is_intel_gpu(cl_device_id id) {
  enum { INTEL = 0x8086 };
  return INFO(cl_uint, clGetDeviceInfo, id, CL_DEVICE_VENDOR_ID) == INTEL &&
         INFO(cl_device_type, clGetDeviceInfo, id, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU;
}

SLOW_PATH struct opencl_queue *queue_register(struct thread *thread, cl_command_queue handle) {
  static PER_PROCESS atomic_uint rows;
  // Bound now, since they are called with a lock held.
  (void)DRIVER(clGetEventInfo), (void)DRIVER(clGetEventProfilingInfo);
  struct opencl_queue *queue = registry_add(&opencl_queues, handle, sizeof *queue);
  if (!queue) {
    if (handle) gap_out_of_memory();
    return NULL;
  }
  cl_device_id id = INFO(cl_device_id, clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE);
  cl_context context = INFO(cl_context, clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT);
  cl_bitfield properties = INFO(cl_bitfield, clGetCommandQueueInfo, handle, CL_QUEUE_PROPERTIES);
  if (!queue->is_ready) {
    queue->pending.source = &opencl_events;
    queue->pending.row = ++rows;
  }
  free(queue->asked_properties);
  queue->asked_properties = NULL;
  queue->asked_size = 0;
  queue->device = opencl_device(id);
  for (size_t kind = 0; kind < WORK_KIND_COUNT; kind++) queue->transfers.by_kind[kind] = NULL;
  queue->spans_devices = !opencl_device_of_context(thread, context);
  queue->has_timer = !lacks_timer(id);
  queue->waits_for_others = queue->hides_profiling = false;
  queue->pending.in_order = !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  queue->pending.asking_may_block = is_intel_gpu(id);
  queue->is_ready = true;
  return queue;
}

// Our events would keep the queue alive, and some drivers cannot answer for them after its end.
cl_int on_clReleaseCommandQueue(struct call *call, cl_command_queue handle) {
  object_released(OBJECT_QUEUE, handle);
  struct opencl_queue *queue = queue_find(call->thread, handle);
  if (queue) pending_collect(&queue->pending, PENDING_IN_PASSING);
  return forward_clReleaseCommandQueue(call, handle);
}

cl_int on_clReleaseContext(struct call *call, cl_context context) {
  object_released(OBJECT_CONTEXT, context);
  queues_poll();
  return forward_clReleaseContext(call, context);
}

void opencl_command_queued(const struct call *call, cl_command_queue handle, bool waits_for_events,
                           const cl_event *event) {
  counter_add(&opencl_api, COUNTER_QUEUE_OPERATIONS, 1);
  if (event) opencl_event_given(call, event);
  struct opencl_queue *queue = waits_for_events ? queue_of(call->thread, handle) : NULL;
  if (queue) queue->waits_for_others = true;
}
