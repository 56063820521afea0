// Reads, writes, copies and fills of images.

#include "hooks/opencl/command.h"

static void image_written(struct opencl_command *command, enum work_kind kind, cl_mem image,
                          const size_t *region, bool blocking) {
  note_scattered_write(image);
  command_transfers(
      command, kind,
      &(struct transfer){.bytes = image_region_bytes(image, region), .blocking = blocking});
}

cl_int on_clEnqueueReadImage(struct call *call, cl_command_queue queue, cl_mem image,
                             cl_bool blocking, const size_t *origin, const size_t *region,
                             size_t row, size_t slice, void *host, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_HOST, region_volume(region));
  cl_int status = forward_clEnqueueReadImage(call, queue, image, blocking, origin, region, row,
                                             slice, host, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(
        &command, WORK_DEVICE_TO_HOST,
        &(struct transfer){.bytes = image_region_bytes(image, region), .blocking = blocking});
  return status;
}

// Only then are its bytes one run on the host, and its place in the image beyond doubt.
static bool is_whole_and_packed(cl_mem image, const size_t *region, size_t row, size_t slice,
                                uint64_t bytes) {
  struct memory memory;
  uint64_t row_bytes = bytes / region[1] / region[2];
  return (!row || row == row_bytes) && (!slice || slice == row_bytes * region[1]) &&
         allocation_find(&opencl_api, handle_key(image), &memory) && memory.bytes == bytes;
}

cl_int on_clEnqueueWriteImage(struct call *call, cl_command_queue queue, cl_mem image,
                              cl_bool blocking, const size_t *origin, const size_t *region,
                              size_t row, size_t slice, const void *host, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_HOST_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueWriteImage(call, queue, image, blocking, origin, region, row,
                                              slice, host, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  uint64_t bytes = options.hash_copies ? image_region_bytes(image, region) : 0;
  if (bytes && is_whole_and_packed(image, region, row, slice, bytes))
    command_transfers(&command, WORK_HOST_TO_DEVICE,
                      &(struct transfer){.bytes = bytes,
                                         .blocking = blocking,
                                         .written = {handle_key(image), 0},
                                         .uploaded_data = host});
  else
    image_written(&command, WORK_HOST_TO_DEVICE, image, region, blocking);
  return status;
}

cl_int on_clEnqueueCopyImage(struct call *call, cl_command_queue queue, cl_mem from, cl_mem to,
                             const size_t *from_origin, const size_t *to_origin,
                             const size_t *region, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueCopyImage(call, queue, from, to, from_origin, to_origin, region,
                                             EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_unknown_devices(command.queue);
  image_written(&command, WORK_DEVICE_TO_DEVICE, to, region, false);
  return status;
}

cl_int on_clEnqueueCopyImageToBuffer(struct call *call, cl_command_queue queue, cl_mem image,
                                     cl_mem buffer, const size_t *origin, const size_t *region,
                                     size_t offset, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueCopyImageToBuffer(call, queue, image, buffer, origin, region,
                                                     offset, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_unknown_devices(command.queue);
  command_transfers(&command, WORK_DEVICE_TO_DEVICE,
                    &(struct transfer){.bytes = image_region_bytes(image, region),
                                       .written = {handle_key(buffer), offset}});
  return status;
}

cl_int on_clEnqueueCopyBufferToImage(struct call *call, cl_command_queue queue, cl_mem buffer,
                                     cl_mem image, size_t offset, const size_t *origin,
                                     const size_t *region, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_DEVICE_TO_DEVICE, region_volume(region));
  cl_int status = forward_clEnqueueCopyBufferToImage(call, queue, buffer, image, offset, origin,
                                                     region, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  note_unknown_devices(command.queue);
  image_written(&command, WORK_DEVICE_TO_DEVICE, image, region, false);
  return status;
}

cl_int on_clEnqueueFillImage(struct call *call, cl_command_queue queue, cl_mem image,
                             const void *colour, const size_t *origin, const size_t *region,
                             EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_FILL, region_volume(region));
  cl_int status = forward_clEnqueueFillImage(call, queue, image, colour, origin, region,
                                             EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) image_written(&command, WORK_FILL, image, region, false);
  return status;
}
