// cl_khr_command_buffer: commands are noted when recorded, and counted each time they are run.

#include <stdlib.h>
#include <string.h>

#include "hooks/opencl/command.h"
#include "hooks/opencl/kernels.h"
#include "preload/record/gaps.h"

#define BARRIER WORK_KIND_COUNT

// All the commands of a buffer that have one work; the work is NULL for barriers.
struct recorded {
  struct work *work;
  enum work_kind kind;
  cl_kernel kernel; // one of those that have this work; the buffer keeps it alive
  uint64_t count, bytes;
};

// The specification leaves it to the program to keep threads from changing one at once.
struct command_buffer {
  struct object object;
  cl_command_queue queue;
  bool commands_have_properties;
  atomic_uint references;
  struct recorded *recorded;
  size_t count;
};

static PER_PROCESS struct registry buffers;

static struct command_buffer *find(const void *handle) {
  return registry_look_up(&buffers, handle);
}

// Revision 0.9.5 gave every command a list of properties after its queue.
static bool commands_have_properties(cl_command_queue queue) {
  cl_device_id device = INFO(cl_device_id, clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  size_t size = 0;
  DRIVER(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, 0, NULL, &size);
  cl_name_version *extensions = size ? malloc(size) : NULL;
  bool has_them = false;
  if (extensions &&
      !DRIVER(clGetDeviceInfo)(device, CL_DEVICE_EXTENSIONS_WITH_VERSION, size, extensions, NULL))
    for (size_t i = 0; i < size / sizeof *extensions; i++)
      if (!strcmp(extensions[i].name, "cl_khr_command_buffer"))
        has_them = extensions[i].version >= CL_MAKE_VERSION(0, 9, 5);
  free(extensions);
  return has_them;
}

static struct command_buffer *add(const void *handle, cl_command_queue queue) {
  struct command_buffer *buffer = registry_add(&buffers, handle, sizeof *buffer);
  if (!buffer) {
    gap_out_of_memory();
    return NULL;
  }
  buffer->queue = queue;
  buffer->commands_have_properties = commands_have_properties(queue);
  buffer->references = 1;
  buffer->count = 0;
  return buffer;
}

void *on_clCreateCommandBufferKHR(struct call *call, cl_uint queue_count,
                                  const cl_command_queue *queues, const cl_properties *properties,
                                  cl_int *status) {
  void *handle = forward_clCreateCommandBufferKHR(call, queue_count, queues, properties, status);
  object_made(call, OBJECT_GRAPH, handle);
  if (handle) add(handle, queues[0]);
  return handle;
}

cl_int on_clRetainCommandBufferKHR(struct call *call, void *handle) {
  cl_int status = forward_clRetainCommandBufferKHR(call, handle);
  if (!status) object_retained(OBJECT_GRAPH, handle);
  struct command_buffer *buffer = status ? NULL : find(handle);
  if (buffer) buffer->references++;
  return status;
}

cl_int on_clReleaseCommandBufferKHR(struct call *call, void *handle) {
  object_released(OBJECT_GRAPH, handle);
  struct command_buffer *buffer = find(handle);
  if (buffer && !--buffer->references)
    registry_remove_end(&buffers, registry_remove_begin(&buffers, handle), handle, true);
  return forward_clReleaseCommandBufferKHR(call, handle);
}

static void add_recorded(struct call *call, struct command_buffer *buffer,
                         struct opencl_queue *queue, struct recorded more) {
  if (more.kernel)
    more.work = opencl_kernel_work(call->thread, queue, more.kernel);
  else
    more.work = more.kind == BARRIER ? NULL : queue_transfer_work(queue, more.kind);
  for (struct recorded *each = buffer->recorded; each < buffer->recorded + buffer->count; each++) {
    if (each->work != more.work) continue;
    each->count += more.count;
    each->bytes += more.bytes;
    return;
  }
  struct recorded *longer = realloc(buffer->recorded, (buffer->count + 1) * sizeof *longer);
  if (!longer) return gap_out_of_memory();
  longer[buffer->count++] = more;
  buffer->recorded = longer;
}

// The copy runs on other queues, and so perhaps on another device.
void *on_clRemapCommandBufferKHR(struct call *call, void *handle, cl_bool automatic,
                                 cl_uint queue_count, const cl_command_queue *queues,
                                 cl_uint command_count, const void *commands, void *commands_ret,
                                 cl_int *status) {
  void *remapped = forward_clRemapCommandBufferKHR(call, handle, automatic, queue_count, queues,
                                                   command_count, commands, commands_ret, status);
  object_made(call, OBJECT_GRAPH, remapped);
  const struct command_buffer *original = remapped ? find(handle) : NULL;
  struct command_buffer *copy = original ? add(remapped, queues[0]) : NULL;
  for (size_t i = 0; copy && i < original->count; i++)
    add_recorded(call, copy, queue_of(call->thread, queues[0]), original->recorded[i]);
  return remapped;
}

// `own` holds a command's own arguments: those after the buffer, the queue and any properties.
static uint64_t recorded_bytes(size_t function, const uintptr_t *own) {
  switch (function) {
  case opencl_clCommandCopyBufferKHR:
  case opencl_clCommandFillBufferKHR: return own[4];
  case opencl_clCommandCopyBufferRectKHR: return region_volume((const size_t *)own[4]);
  case opencl_clCommandCopyBufferToImageKHR:
    return image_region_bytes((cl_mem)own[1], (const size_t *)own[4]);
  case opencl_clCommandCopyImageKHR:
    return image_region_bytes((cl_mem)own[0], (const size_t *)own[4]);
  case opencl_clCommandCopyImageToBufferKHR:
  case opencl_clCommandFillImageKHR:
    return image_region_bytes((cl_mem)own[0], (const size_t *)own[3]);
  case opencl_clCommandSVMMemcpyKHR: return own[2];
  case opencl_clCommandSVMMemFillKHR: return own[3];
  default: return 0;
  }
}

static enum work_kind recorded_kind(size_t function, const struct opencl_queue *queue,
                                    const uintptr_t *own) {
  switch (function) {
  case opencl_clCommandBarrierWithWaitListKHR: return BARRIER;
  case opencl_clCommandNDRangeKernelKHR: return WORK_KERNEL;
  case opencl_clCommandFillBufferKHR:
  case opencl_clCommandFillImageKHR:
  case opencl_clCommandSVMMemFillKHR: return WORK_FILL;
  case opencl_clCommandSVMMemcpyKHR: return direction_between((void *)own[0], (void *)own[1]);
  default: note_unknown_devices(queue); return WORK_DEVICE_TO_DEVICE;
  }
}

typedef uintptr_t word;

cl_int on_recorded_command(struct call *call, void *handle, word queue, word w2, word w3, word w4,
                           word w5, word w6, word w7, word w8, word w9, word w10, word w11,
                           word w12, word w13, word w14, word w15) {
  cl_int status = forward_clCommandCopyBufferKHR(call, handle, queue, w2, w3, w4, w5, w6, w7, w8,
                                                 w9, w10, w11, w12, w13, w14, w15);
  struct command_buffer *buffer = status ? NULL : find(handle);
  if (!buffer) return status;
  size_t function = (size_t)(call->function - opencl_library.functions);
  const word words[] = {w2, w3, w4, w5, w6, w7};
  const word *own =
      words + (buffer->commands_have_properties || function == opencl_clCommandNDRangeKernelKHR);
  struct opencl_queue *target = queue_of(call->thread, (cl_command_queue)queue ?: buffer->queue);
  struct recorded command = {.kind = recorded_kind(function, target, own),
                             .count = 1,
                             .bytes = recorded_bytes(function, own)};
  if (command.kind == WORK_KERNEL) command.kernel = (cl_kernel)own[0];
  add_recorded(call, buffer, target, command);
  return status;
}

static void count_contents(const struct command_buffer *buffer) {
  for (const struct recorded *each = buffer->recorded; each < buffer->recorded + buffer->count;
       each++) {
    if (!each->work) {
      counter_add(&opencl_api, COUNTER_QUEUE_OPERATIONS, each->count);
      counter_add(&opencl_api, COUNTER_QUEUED_BARRIERS, each->count);
      continue;
    }
    replayed_record(each->work, each->count, each->bytes, false);
    if (!options.device_time) continue;
    completions_record_untimed(each->work, each->count);
    GAP_RECORD_ONCE("command_buffer_untimed",
                    "OpenCL times a command buffer only as a whole: the totals and its line have "
                    "that time, but the rows of the kernels and copies in it do not");
  }
}

cl_int on_clEnqueueCommandBufferKHR(struct call *call, cl_uint queue_count,
                                    cl_command_queue *queues, void *handle, EVENT_PARAMETERS) {
  const struct command_buffer *buffer = find(handle);
  cl_command_queue queue = queue_count && queues ? queues[0] : buffer ? buffer->queue : NULL;
  struct opencl_command command = TRANSFER_ON(queue, WORK_GRAPH, 0);
  cl_int status = forward_clEnqueueCommandBufferKHR(call, queue_count, queues, handle,
                                                    EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct work *whole = queue_transfer_work(command.queue, WORK_GRAPH);
  counter_add(&opencl_api, COUNTER_GRAPH_LAUNCHES, 1);
  replayed_record(whole, 1, 0, false);
  command_await(&command,
                (struct submission){whole, .tick = call->outermost->start,
                                    .site = replay_record(call), .range = call->thread->range});
  if (buffer)
    count_contents(buffer);
  else
    GAP_RECORD_ONCE("command_buffer_unknown", "the commands of a command buffer whose creation was "
                                              "not seen are not counted");
  return status;
}
