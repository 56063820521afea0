// Copies, fills and migrations of SVM and of Intel's USM.

#include "hooks/opencl/command.h"

static struct place place_at(const void *pointer) {
  return (struct place){address_key((uintptr_t)pointer), 0};
}

cl_int on_clEnqueueSVMMemcpy(struct call *call, cl_command_queue queue, cl_bool blocking, void *to,
                             const void *from, size_t size, EVENT_PARAMETERS) {
  // Given a place for an event, PoCL 7.1 writes into that event even when the call fails.
  static max_align_t decoy[128];
  enum work_kind kind = direction_between(to, from);
  struct opencl_command command = TRANSFER_ON(queue, kind, size);
  command.own_event = (cl_event)decoy;
  cl_int status =
      forward_clEnqueueSVMMemcpy(call, queue, blocking, to, from, size, EVENT_ARGUMENTS(command));
  if (command.own_event == (cl_event)decoy) command.own_event = NULL;
  if (!command_succeeded(&command, status)) return status;
  const void *host = kind == WORK_HOST_TO_DEVICE ? from : kind == WORK_DEVICE_TO_HOST ? to : NULL;
  command_transfers(&command, kind,
                    &(struct transfer){.bytes = size,
                                       .blocking = blocking,
                                       .written = place_at(to),
                                       .uploaded_data = kind == WORK_HOST_TO_DEVICE ? from : NULL,
                                       .host_data = host});
  return status;
}

cl_int on_clEnqueueSVMMemFill(struct call *call, cl_command_queue queue, void *to,
                              const void *pattern, size_t pattern_size, size_t size,
                              EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_FILL, size);
  cl_int status = forward_clEnqueueSVMMemFill(call, queue, to, pattern, pattern_size, size,
                                              EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_FILL,
                      &(struct transfer){.bytes = size, .written = place_at(to)});
  return status;
}

cl_int on_clEnqueueMemsetINTEL(struct call *call, cl_command_queue queue, void *to, cl_int value,
                               size_t size, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_FILL, size);
  cl_int status =
      forward_clEnqueueMemsetINTEL(call, queue, to, value, size, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_FILL,
                      &(struct transfer){.bytes = size, .written = place_at(to)});
  return status;
}

// A size of 0 means the whole allocation.
static uint64_t migrated_bytes(const void *pointer, size_t size) {
  struct memory memory;
  return size || !allocation_find(&opencl_api, address_key((uintptr_t)pointer), &memory)
             ? size
             : memory.bytes;
}

cl_int on_clEnqueueSVMMigrateMem(struct call *call, cl_command_queue queue, cl_uint count,
                                 const void **pointers, const size_t *sizes,
                                 cl_mem_migration_flags flags, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MIGRATE, 0);
  cl_int status = forward_clEnqueueSVMMigrateMem(call, queue, count, pointers, sizes, flags,
                                                 EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct transfer transfer = {0};
  for (cl_uint i = 0; i < count; i++)
    transfer.bytes += migrated_bytes(pointers[i], sizes ? sizes[i] : 0);
  command_transfers(&command, WORK_MIGRATE, &transfer);
  return status;
}

cl_int on_clEnqueueMigrateMemINTEL(struct call *call, cl_command_queue queue, const void *pointer,
                                   size_t size, cl_mem_migration_flags flags, EVENT_PARAMETERS) {
  struct opencl_command command = TRANSFER_ON(queue, WORK_MIGRATE, size);
  cl_int status =
      forward_clEnqueueMigrateMemINTEL(call, queue, pointer, size, flags, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status))
    command_transfers(&command, WORK_MIGRATE, &(struct transfer){.bytes = size});
  return status;
}
