// What the transfers of buffers, images and pointers share.

#include "hooks/common/location.h"
#include "hooks/opencl/command.h"
#include "preload/record/gaps.h"
#include "preload/shared_map.h"

// An earlier read, or whatever the command waits for, may have yet to fill them in.
SLOW_PATH static bool host_bytes_are_ready(struct opencl_command *command, enum work_kind kind,
                                           const struct transfer *transfer) {
  struct opencl_queue *queue = command->queue;
  if (transfer->blocking || !queue) return transfer->blocking;
  if (kind == WORK_DEVICE_TO_HOST || kind == WORK_HOST_TO_HOST)
    queue->latest_read = pending_next(&queue->pending);
  return !command->waits_for_events &&
         queue->latest_read < pending_first_unfinished(&queue->pending);
}

void command_transfers(struct opencl_command *command, enum work_kind kind,
                       struct transfer *transfer) {
  struct opencl_queue *queue = command->queue;
  transfer->work = queue_transfer_work(queue, kind);
  transfer->crosses_devices |= kind == WORK_PEER;
  if (UNLIKELY(options.hash_copies) && !host_bytes_are_ready(command, kind, transfer))
    transfer->uploaded_data = NULL;
  command_await(command, transfer_record(command->call, transfer));
  if (!queue) return;
  struct memory_key written = transfer->written.key;
  if (UNLIKELY(queue->spans_devices) && written.value && !written.is_address && kind != WORK_MAP)
    residence_swap((cl_mem)(uintptr_t)written.value, queue->device);
  // A command that another thread has just added may not have finished; it is then read later.
  if (transfer->blocking)
    queue_collect_after_wait(queue, queue->pending.in_order ? pending_next(&queue->pending) : 0);
}

uint64_t image_region_bytes(cl_mem image, const size_t *region) {
  return region_volume(region) * INFO(size_t, clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE);
}

enum work_kind direction_between(const void *destination, const void *source) {
  return copy_direction(location_find(&opencl_api, address_key((uintptr_t)destination)),
                        location_find(&opencl_api, address_key((uintptr_t)source)));
}

void note_unknown_devices(const struct opencl_queue *queue) {
  if (queue && queue->spans_devices)
    GAP_RECORD_ONCE(
        "copy_devices_unknown",
        "OpenCL does not say which device holds a buffer of a context with several, so "
        "copies between such buffers count as device_to_device, and not in cross_gpu_transfers");
}

SLOW_PATH struct device *residence_swap(cl_mem memory, struct device *device) {
  static PER_PROCESS struct shared_map residences;
  return shared_map_swap(&residences, (uintptr_t)memory, device);
}

void note_scattered_write(cl_mem memory) {
  if (options.hash_copies)
    allocation_note_write(&opencl_api, (struct place){handle_key(memory), 0}, UINT64_MAX, 0);
}
