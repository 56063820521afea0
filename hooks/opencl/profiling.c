// Turns profiling on for every queue, and hides that and our events from the program.

#include <stdlib.h>
#include <string.h>

#include "hooks/opencl/queues.h"
#include "preload/options.h"
#include "preload/shared_map.h"

static bool needs_profiling(cl_bitfield properties) {
  return options.device_time && !(properties & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
}

static struct opencl_queue *finish_creating(struct call *call, cl_command_queue handle,
                                            cl_int status, cl_int *status_ret, bool hides) {
  call_end(call, handle ? 0 : status);
  if (status_ret) *status_ret = status;
  object_made(call, OBJECT_QUEUE, handle);
  struct opencl_queue *queue = handle ? queue_register(call->thread, handle) : NULL;
  if (queue) queue->hides_profiling = hides;
  return queue;
}

// Where a driver refuses our addition, the program gets the answer to what it asked.
cl_command_queue on_clCreateCommandQueue(struct call *call, cl_context context, cl_device_id device,
                                         cl_command_queue_properties properties,
                                         cl_int *status_ret) {
  type_of_clCreateCommandQueue *create = call->real;
  cl_int status = CL_SUCCESS;
  cl_command_queue handle = NULL;
  call_start(call);
  if (needs_profiling(properties))
    handle = create(context, device, properties | CL_QUEUE_PROFILING_ENABLE, &status);
  bool hides = handle;
  if (!handle) handle = create(context, device, properties, &status);
  finish_creating(call, handle, status, status_ret, hides);
  return handle;
}

enum { PROPERTY_WORDS = 64 };

// Copies the list with profiling added. Returns the original's size, or SIZE_MAX to leave it alone.
static size_t add_profiling(const cl_queue_properties *asked, cl_queue_properties *changed) {
  size_t count = 0, flags_at = SIZE_MAX;
  for (; asked && asked[count]; count += 2) {
    if (count + 5 > PROPERTY_WORDS) return SIZE_MAX;
    changed[count] = asked[count];
    changed[count + 1] = asked[count + 1];
    if (asked[count] == CL_QUEUE_PROPERTIES) flags_at = count + 1;
  }
  size_t size = asked ? (count + 1) * sizeof *asked : 0;
  if (flags_at == SIZE_MAX) {
    changed[count++] = CL_QUEUE_PROPERTIES;
    changed[flags_at = count++] = 0;
  }
  changed[count] = 0;
  if (!needs_profiling(changed[flags_at])) return SIZE_MAX;
  changed[flags_at] |= CL_QUEUE_PROFILING_ENABLE;
  return size;
}

cl_command_queue on_clCreateCommandQueueWithProperties(struct call *call, cl_context context,
                                                       cl_device_id device,
                                                       const cl_queue_properties *asked,
                                                       cl_int *status_ret) {
  type_of_clCreateCommandQueueWithProperties *create = call->real;
  cl_queue_properties changed[PROPERTY_WORDS];
  size_t asked_size = add_profiling(asked, changed);
  cl_int status = CL_SUCCESS;
  call_start(call);
  cl_command_queue handle =
      asked_size == SIZE_MAX ? NULL : create(context, device, changed, &status);
  bool hides = handle;
  if (!handle) handle = create(context, device, asked, &status);
  struct opencl_queue *queue = finish_creating(call, handle, status, status_ret, hides);
  if (queue && hides && asked && (queue->asked_properties = malloc(asked_size))) {
    memcpy(queue->asked_properties, asked, asked_size);
    queue->asked_size = asked_size;
  }
  return handle;
}

cl_int on_clSetCommandQueueProperty(struct call *call, cl_command_queue handle,
                                    cl_command_queue_properties properties, cl_bool enable,
                                    cl_command_queue_properties *old) {
  struct opencl_queue *queue = queue_find(call->thread, handle);
  bool keeps_profiling = queue && options.device_time && !enable;
  cl_bitfield passed =
      keeps_profiling ? properties & ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE : properties;
  cl_int status = forward_clSetCommandQueueProperty(call, handle, passed, enable, old);
  if (status || !queue) return status;
  if (old && queue->hides_profiling) *old &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
  if (properties & CL_QUEUE_PROFILING_ENABLE) queue->hides_profiling = keeps_profiling;
  if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) queue->pending.in_order = false;
  return status;
}

static cl_int answer_with_asked_list(struct call *call, cl_command_queue handle,
                                     const struct opencl_queue *queue, size_t room, void *value,
                                     size_t *size_ret) {
  size_t size;
  call_start(call);
  // Whether the driver knows this query at all is its own affair.
  cl_int status = ((type_of_clGetCommandQueueInfo *)call->real)(handle, CL_QUEUE_PROPERTIES_ARRAY,
                                                                0, NULL, &size);
  if (!status && value && room < queue->asked_size) status = CL_INVALID_VALUE;
  call_end(call, status);
  if (status) return status;
  if (value && queue->asked_size) memcpy(value, queue->asked_properties, queue->asked_size);
  if (size_ret) *size_ret = queue->asked_size;
  return status;
}

// A finished command's event, while we hold it, would show in the counts of the objects it used.
cl_int on_clGetCommandQueueInfo(struct call *call, cl_command_queue handle,
                                cl_command_queue_info name, size_t room, void *value,
                                size_t *size_ret) {
  if (name == CL_QUEUE_REFERENCE_COUNT) queues_poll();
  const struct opencl_queue *queue = queue_find(call->thread, handle);
  if (name == CL_QUEUE_PROPERTIES_ARRAY && queue && queue->hides_profiling)
    return answer_with_asked_list(call, handle, queue, room, value, size_ret);
  cl_int status = forward_clGetCommandQueueInfo(call, handle, name, room, value, size_ret);
  if (!status && value && name == CL_QUEUE_PROPERTIES && queue && queue->hides_profiling)
    *(cl_command_queue_properties *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
  return status;
}

cl_int on_clGetContextInfo(struct call *call, cl_context context, cl_context_info name, size_t room,
                           void *value, size_t *size_ret) {
  if (name == CL_CONTEXT_REFERENCE_COUNT) queues_poll();
  return forward_clGetContextInfo(call, context, name, room, value, size_ret);
}

cl_int on_clGetMemObjectInfo(struct call *call, cl_mem memory, cl_mem_info name, size_t room,
                             void *value, size_t *size_ret) {
  if (name == CL_MEM_REFERENCE_COUNT) queues_poll();
  return forward_clGetMemObjectInfo(call, memory, name, room, value, size_ret);
}

cl_int on_clGetEventInfo(struct call *call, cl_event event, cl_event_info name, size_t room,
                         void *value, size_t *size_ret) {
  cl_int status = forward_clGetEventInfo(call, event, name, room, value, size_ret);
  if (status || !value) return status;
  // Some programs wait by asking again and again.
  bool has_finished = name == CL_EVENT_COMMAND_EXECUTION_STATUS && *(cl_int *)value <= CL_COMPLETE;
  struct opencl_queue *queue =
      has_finished || name == CL_EVENT_REFERENCE_COUNT ? queue_of_event(call->thread, event) : NULL;
  if (queue && has_finished)
    queue_collect_after_wait(queue, queue_covered_by(queue, event));
  else if (queue)
    *(cl_uint *)value -= pending_search(&queue->pending, event, &(uint64_t){0});
  return status;
}

// Some drivers, such as Oclgrind, give times although a queue never asked for them. Only a queue
// without profiling can tell, so one is made when a program first wants such times.
static bool try_unprofiled_queue(cl_context context, cl_device_id device) {
  type_of_clCreateCommandQueue *create = DRIVER_OR_NULL(clCreateCommandQueue);
  cl_command_queue queue = create ? create(context, device, 0, NULL) : NULL;
  cl_event marker;
  bool gives_times = false;
  if (queue && !DRIVER(clEnqueueMarker)(queue, &marker)) {
    gives_times = !DRIVER(clGetEventProfilingInfo)(marker, CL_PROFILING_COMMAND_QUEUED,
                                                   sizeof(cl_ulong), &(cl_ulong){0}, NULL);
    DRIVER(clReleaseEvent)(marker);
  }
  if (queue) DRIVER(clReleaseCommandQueue)(queue);
  return gives_times;
}

static bool always_gives_times(cl_event event) {
  static char yes, no;
  static PER_PROCESS struct shared_map drivers;
  uintptr_t driver = (uintptr_t)dispatch_table_of(event) | 1;
  void *known = shared_map_get(&drivers, driver);
  if (!known) {
    cl_context context = INFO(cl_context, clGetEventInfo, event, CL_EVENT_CONTEXT);
    // The queue's own device is out of reach once the program has released the queue.
    cl_device_id devices[16];
    bool listed =
        !DRIVER(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL);
    known = listed && try_unprofiled_queue(context, devices[0]) ? &yes : &no;
    shared_map_swap(&drivers, driver, known);
  }
  return known == &yes;
}

cl_int on_clGetEventProfilingInfo(struct call *call, cl_event event, cl_profiling_info name,
                                  size_t room, void *value, size_t *size_ret) {
  const struct opencl_queue *queue = queue_of_event(call->thread, event);
  if (!queue || !queue->hides_profiling || always_gives_times(event))
    return forward_clGetEventProfilingInfo(call, event, name, room, value, size_ret);
  call_start(call);
  call_end(call, CL_PROFILING_INFO_NOT_AVAILABLE);
  return CL_PROFILING_INFO_NOT_AVAILABLE;
}
