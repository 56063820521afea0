// The instant driver with what PoCL and Oclgrind cannot show: pipes, the current revision of
// command buffers, OpenCL 1.0's changeable queue properties, bad timestamps, events that hold
// buffers, and callbacks that run when an event is asked about. With TEST_OPENCL_NO_TIMER set, it
// is like Mesa 22's rusticl: its timer's resolution is 0, and its timestamps are constants.
#include <stdbool.h>
#include <stdio.h>

#include "tests/drivers/instant.h"

static cl_icd_dispatch plain;
static size_t live_bytes, most_live_bytes, names_asked;
static bool lacks_timer;

static void *create_buffer(cl_context context, cl_bitfield flags, size_t size, void *host,
                           cl_int *status) {
  size_t live = __atomic_add_fetch(&live_bytes, size, __ATOMIC_RELAXED);
  if (live > most_live_bytes) most_live_bytes = live;
  return plain.clCreateBuffer(context, flags, size, host, status);
}

static struct {
  cl_mem buffer;
  void (*function)(cl_mem, void *);
  void *data;
} destructor;

static cl_int set_destructor(cl_mem buffer, void *function, void *data) {
  destructor = (__typeof__(destructor)){buffer, function, data};
  return CL_SUCCESS;
}

static cl_int release_buffer(struct object *buffer) {
  if (__atomic_sub_fetch(&buffer->references, 1, __ATOMIC_ACQ_REL)) return CL_SUCCESS;
  __atomic_fetch_sub(&live_bytes, buffer->size, __ATOMIC_RELAXED);
  if (destructor.buffer == (cl_mem)buffer) {
    destructor.buffer = NULL;
    destructor.function((cl_mem)buffer, destructor.data);
  }
  free(buffer);
  return CL_SUCCESS;
}

// A write's event holds its buffer, and its offset says what is wrong with its timestamps.
enum { SOUND, ZERO, REVERSED, WRAPPED };

static cl_int write_buffer(struct object *queue, struct object *buffer, cl_bool blocking,
                           size_t offset, size_t size, void *host, cl_uint count, void *waits,
                           struct object **event) {
  instant_submit(queue, event);
  if (!event) return CL_SUCCESS;
  plain.clRetainMemObject((cl_mem)buffer);
  (*event)->held = buffer;
  (*event)->size = offset;
  return CL_SUCCESS;
}

static cl_int release_event(struct object *event) {
  if (event->references == 1 && event->held) release_buffer(event->held);
  return plain.clReleaseEvent((cl_event)event);
}

static struct {
  cl_event event;
  void (*function)(cl_event, cl_int, void *);
  void *data;
} due;

static cl_int set_callback(cl_event event, cl_int state, void *function, void *data) {
  due = (__typeof__(due)){event, function, data};
  return CL_SUCCESS;
}

static void run_callback(cl_event event) {
  if (event != due.event) return;
  due.event = NULL;
  due.function(event, CL_COMPLETE, due.data);
}

static cl_int event_info(cl_event event, QUERY) {
  if (what == CL_EVENT_COMMAND_EXECUTION_STATUS) run_callback(event);
  return plain.clGetEventInfo(event, what, room, out, out_size);
}

static cl_int event_times(struct object *event, QUERY) {
  int is_end = what == CL_PROFILING_COMMAND_END;
  run_callback((cl_event)event);
  if (lacks_timer) return VALUE(cl_ulong, is_end ? 4 : 2);
  switch (event->size) {
  case ZERO: return VALUE(cl_ulong, 0);
  case REVERSED: return VALUE(cl_ulong, event->start - is_end);
  case WRAPPED: return VALUE(cl_ulong, is_end ? 5 : UINT32_MAX - 5);
  default: return plain.clGetEventProfilingInfo((cl_event)event, what, room, out, out_size);
  }
}

static cl_int kernel_info(cl_kernel kernel, QUERY) {
  names_asked += what == CL_KERNEL_FUNCTION_NAME && out;
  return plain.clGetKernelInfo(kernel, what, room, out, out_size);
}

static void *create_pipe(void *context, cl_bitfield flags, cl_uint size, cl_uint count,
                         void *properties, cl_int *status) {
  return object_new(NULL, status);
}

static cl_int set_queue_property(struct object *queue, cl_bitfield properties, cl_bool enable,
                                 cl_bitfield *old) {
  if (old) *old = queue->flags;
  queue->flags = enable ? queue->flags | properties : queue->flags & ~properties;
  return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, QUERY) {
  static const cl_name_version extension = {CL_MAKE_VERSION(0, 9, 5), "cl_khr_command_buffer"};
  if (what == CL_DEVICE_PROFILING_TIMER_RESOLUTION) return VALUE(size_t, !lacks_timer);
  if (what == CL_DEVICE_EXTENSIONS_WITH_VERSION)
    return answer(&extension, sizeof extension, room, out, out_size);
  return plain.clGetDeviceInfo(device, what, room, out, out_size);
}

static void *create_command_buffer(cl_uint count, struct object **queues, void *properties,
                                   cl_int *status) {
  return object_new(queues[0], status);
}

// Refuses unless its very last argument arrives.
static cl_int record_copy(void *buffer, void *queue, void *properties, void *from, void *to,
                          size_t from_offset, size_t to_offset, size_t size, cl_uint count,
                          void *waits, cl_uint *point, void *mutable) {
  return mutable ? CL_INVALID_VALUE : CL_SUCCESS;
}

static cl_int run_command_buffer(cl_uint count, void *queues, struct object *buffer,
                                 cl_uint wait_count, void *waits, struct object **event) {
  return instant_submit(buffer->parent, event);
}

static void *extension(void *platform, const char *name) {
  if (!strcmp(name, "clCreateCommandBufferKHR")) return create_command_buffer;
  if (!strcmp(name, "clCommandCopyBufferKHR")) return record_copy;
  return strncmp(name, "clEnqueue", strlen("clEnqueue")) ? NULL : run_command_buffer;
}

__attribute__((constructor(102))) static void add_quirks(void) {
  plain = instant_table;
  lacks_timer = getenv("TEST_OPENCL_NO_TIMER");
  SET(clSetMemObjectDestructorCallback, set_destructor);
  SET(clGetKernelInfo, kernel_info);
  SET(clCreateBuffer, create_buffer);
  SET(clReleaseMemObject, release_buffer);
  SET(clEnqueueWriteBuffer, write_buffer);
  SET(clReleaseEvent, release_event);
  SET(clGetEventProfilingInfo, event_times);
  SET(clSetEventCallback, set_callback);
  SET(clGetEventInfo, event_info);
  SET(clCreatePipe, create_pipe);
  SET(clSetCommandQueueProperty, set_queue_property);
  SET(clGetDeviceInfo, device_info);
  SET(clGetExtensionFunctionAddressForPlatform, extension);
}

__attribute__((destructor)) static void tell_peak(void) {
  fprintf(stderr, "driver's peak: %zu\nnames asked: %zu\n", most_live_bytes, names_asked);
}
