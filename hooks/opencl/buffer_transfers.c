// Reads, writes, copies, fills and migrations of buffers.

#include "hooks/opencl/command.h"

HOT_PATH cl_int on_clEnqueueReadBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                                       cl_bool blocking, size_t offset, size_t size, void *host,
                                       EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_HOST, size);
  cl_int status = forward_clEnqueueReadBuffer(call, queue, buffer, blocking, offset, size, host,
                                              EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_DEVICE_TO_HOST,
                      &(struct transfer){.bytes = size, .blocking = blocking, .host_data = host});
  return status;
}

HOT_PATH cl_int on_clEnqueueWriteBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                                        cl_bool blocking, size_t offset, size_t size,
                                        const void *host, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_HOST_TO_DEVICE, size);
  cl_int status = forward_clEnqueueWriteBuffer(call, queue, buffer, blocking, offset, size, host,
                                               EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_HOST_TO_DEVICE,
                      &(struct transfer){.bytes = size,
                                         .blocking = blocking,
                                         .written = {handle_key(buffer), offset},
                                         .uploaded_data = host,
                                         .host_data = host});
  return status;
}

cl_int on_clEnqueueCopyBuffer(struct call *call, cl_command_queue queue, cl_mem from, cl_mem to,
                              size_t from_offset, size_t to_offset, size_t size, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_DEVICE, size);
  cl_int status = forward_clEnqueueCopyBuffer(call, queue, from, to, from_offset, to_offset, size,
                                              EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_unknown_devices(command.queue);
  command_transfers(&command, WORK_DEVICE_TO_DEVICE,
                    &(struct transfer){.bytes = size, .written = {handle_key(to), to_offset}});
  return status;
}

#define RECT_PARAMETERS                                                                            \
  const size_t *first_origin, const size_t *second_origin, const size_t *region, size_t first_row, \
      size_t first_slice, size_t second_row, size_t second_slice
#define RECT_ARGUMENTS                                                                             \
  first_origin, second_origin, region, first_row, first_slice, second_row, second_slice

cl_int on_clEnqueueReadBufferRect(struct call *call, cl_command_queue queue, cl_mem buffer,
                                  cl_bool blocking, RECT_PARAMETERS, void *host, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_HOST, region_volume(region));
  cl_int status = forward_clEnqueueReadBufferRect(call, queue, buffer, blocking, RECT_ARGUMENTS,
                                                  host, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_DEVICE_TO_HOST,
                      &(struct transfer){.bytes = region_volume(region), .blocking = blocking});
  return status;
}

cl_int on_clEnqueueWriteBufferRect(struct call *call, cl_command_queue queue, cl_mem buffer,
                                   cl_bool blocking, RECT_PARAMETERS, const void *host,
                                   EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_HOST_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueWriteBufferRect(call, queue, buffer, blocking, RECT_ARGUMENTS,
                                                   host, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_scattered_write(buffer);
  command_transfers(&command, WORK_HOST_TO_DEVICE,
                    &(struct transfer){.bytes = region_volume(region), .blocking = blocking});
  return status;
}

cl_int on_clEnqueueCopyBufferRect(struct call *call, cl_command_queue queue, cl_mem from, cl_mem to,
                                  RECT_PARAMETERS, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueCopyBufferRect(call, queue, from, to, RECT_ARGUMENTS,
                                                  EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_unknown_devices(command.queue);
  note_scattered_write(to);
  command_transfers(&command, WORK_DEVICE_TO_DEVICE,
                    &(struct transfer){.bytes = region_volume(region)});
  return status;
}

cl_int on_clEnqueueFillBuffer(struct call *call, cl_command_queue queue, cl_mem buffer,
                              const void *pattern, size_t pattern_size, size_t offset, size_t size,
                              EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_FILL, size);
  cl_int status = forward_clEnqueueFillBuffer(call, queue, buffer, pattern, pattern_size, offset,
                                              size, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_FILL,
                      &(struct transfer){.bytes = size, .written = {handle_key(buffer), offset}});
  return status;
}

cl_int on_clEnqueueMigrateMemObjects(struct call *call, cl_command_queue queue, cl_uint count,
                                     const cl_mem *objects, cl_mem_migration_flags flags,
                                     EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MIGRATE, 0);
  cl_int status = forward_clEnqueueMigrateMemObjects(call, queue, count, objects, flags,
                                                     EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct transfer transfer = {0};
  for (cl_uint i = 0; i < count; i++) {
    transfer.bytes += INFO(size_t, clGetMemObjectInfo, objects[i], CL_MEM_SIZE);
    if (flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) note_scattered_write(objects[i]);
    if (!command.queue || !command.queue->spans_devices) continue;
    struct device *to = flags & CL_MIGRATE_MEM_OBJECT_HOST ? NULL : command.queue->device;
    struct device *from = residence_swap(objects[i], to);
    transfer.crosses_devices |= from && to && from != to;
  }
  command_transfers(&command, WORK_MIGRATE, &transfer);
  return status;
}
