// Works out a transfer's direction and traits from what is at its two ends.
#include "hooks/cuda/transfers.h"

#include "hooks/cuda/pointers.h"

static bool is_stated_on_device(const struct copy_end *end) {
  return end->type == CU_MEMORYTYPE_DEVICE || end->type == CU_MEMORYTYPE_ARRAY;
}

static struct place place_of(const struct copy_end *end) {
  return (struct place){{end->value, end->type != CU_MEMORYTYPE_ARRAY}, end->offset};
}

static struct location locate(const struct copy_end *end) {
  struct memory memory = {0};
  // The recorded allocations lack modules' variables and what is imported.
  if (!allocation_find(&cuda_api, place_of(end).key, &memory) &&
      (end->type == CU_MEMORYTYPE_ARRAY || !pointer_ask(end->value, &memory))) {
    if (!is_stated_on_device(end)) return location_of_unknown(place_of(end).key);
    return (struct location){true,
                             .device = end->context ? gpu_of_context(end->context)->device : NULL};
  }
  // Managed memory is wherever the call says, and is no one device's.
  if (memory.kind == MEMORY_SHARED)
    return (struct location){.on_device = end->type != CU_MEMORYTYPE_HOST};
  struct location location = location_of(&memory);
  // A pool's or a mapping's, which has no owner, can be closed to the host.
  if (!memory.owner) location.readable = false;
  return location;
}

// Opposite the host, a device's memory needs no look-up: which device it is changes nothing.
static struct location locate_opposite(const struct copy_end *end, const struct copy_end *other) {
  if (is_stated_on_device(end) && other->type == CU_MEMORYTYPE_HOST)
    return (struct location){.on_device = true};
  return locate(end);
}

HOT_PATH struct stream_transfer linear_copy(bool asynchronous, struct copy_end to,
                                            struct copy_end from, uint64_t bytes) {
  if (!bytes) return (struct stream_transfer){0};
  struct location target = locate_opposite(&to, &from), source = locate_opposite(&from, &to);
  struct stream_transfer copy = stream_copy(target, source, bytes, asynchronous);
  copy.transfer.written = place_of(&to);
  if (to.in_rows || from.in_rows) return copy;
  if (target.on_device && source.readable)
    copy.transfer.host_data = copy.transfer.uploaded_data = (void *)from.value;
  else if (source.on_device && target.readable)
    copy.transfer.host_data = (void *)to.value;
  return copy;
}

HOT_PATH void transfer_end(struct stream_command *command, struct stream_transfer *described,
                           CUresult result) {
  if (!stream_command_end(command, result)) return;
  struct gpu *gpu = gpu_of_stream(command->call, command->stream);
  described->transfer.work = gpu_transfer_row(gpu, described->kind);
  stream_command_submitted(command, transfer_record(command->call, &described->transfer));
}

void batched_transfer_record(struct call *call, CUstream stream, struct stream_transfer described) {
  if (!described.transfer.bytes) return;
  struct stream_command command =
      stream_command_untimed(&cuda_streams, call, stream_of(call, stream));
  transfer_end(&command, &described, CUDA_SUCCESS);
  call->ticks = 0; // the rest of the batch must not take the call's time again
}
