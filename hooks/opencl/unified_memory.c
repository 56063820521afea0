// The allocation and freeing of SVM and of Intel's USM.

#include <stdlib.h>

#include "hooks/opencl/callbacks.h"
#include "hooks/opencl/command.h"

static void *allocated(struct call *call, void *pointer, enum memory_kind kind, cl_context context,
                       cl_device_id device) {
  if (pointer)
    allocation_record(
        call, &(struct memory){.key = address_key((uintptr_t)pointer),
                               .bytes = call->requested_bytes,
                               .kind = kind,
                               .unified = true,
                               .device = device ? opencl_device(device)
                                                : opencl_device_of_context(call->thread, context)});
  return pointer;
}

static struct release begin_freeing(const void *pointer) {
  return release_begin(&opencl_api, address_key((uintptr_t)pointer));
}

void *on_clSVMAlloc(struct call *call, cl_context context, cl_svm_mem_flags flags, size_t size,
                    cl_uint alignment) {
  call->requested_bytes = size;
  return allocated(call, forward_clSVMAlloc(call, context, flags, size, alignment), MEMORY_SHARED,
                   context, NULL);
}

void *on_clHostMemAllocINTEL(struct call *call, cl_context context,
                             const cl_mem_properties_intel *properties, size_t size,
                             cl_uint alignment, cl_int *status) {
  call->requested_bytes = size;
  void *pointer = forward_clHostMemAllocINTEL(call, context, properties, size, alignment, status);
  return allocated(call, pointer, MEMORY_HOST, context, NULL);
}

void *on_clDeviceMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                               const cl_mem_properties_intel *properties, size_t size,
                               cl_uint alignment, cl_int *status) {
  call->requested_bytes = size;
  void *pointer =
      forward_clDeviceMemAllocINTEL(call, context, device, properties, size, alignment, status);
  return allocated(call, pointer, MEMORY_DEVICE, context, device);
}

void *on_clSharedMemAllocINTEL(struct call *call, cl_context context, cl_device_id device,
                               const cl_mem_properties_intel *properties, size_t size,
                               cl_uint alignment, cl_int *status) {
  call->requested_bytes = size;
  void *pointer =
      forward_clSharedMemAllocINTEL(call, context, device, properties, size, alignment, status);
  return allocated(call, pointer, MEMORY_SHARED, context, device);
}

void on_clSVMFree(struct call *call, cl_context context, void *pointer) {
  struct release release = begin_freeing(pointer);
  forward_clSVMFree(call, context, pointer);
  release_end(call, release, true);
}

cl_int on_clMemFreeINTEL(struct call *call, cl_context context, void *pointer) {
  struct release release = begin_freeing(pointer);
  if (call->function == &opencl_library.functions[opencl_clMemBlockingFreeINTEL])
    call_may_block(call, CAUSE_WAITING);
  cl_int status = forward_clMemFreeINTEL(call, context, pointer);
  release_end(call, release, !status);
  return status;
}

// With a callback the driver frees nothing: the program does, and is seen doing it.
cl_int on_clEnqueueSVMFree(struct call *call, cl_command_queue queue, cl_uint count,
                           void *pointers[], svm_free_callback *callback, void *data,
                           EVENT_PARAMETERS) {
  struct release *releases = callback || !pointers ? NULL : calloc(count + 1ULL, sizeof *releases);
  for (cl_uint i = 0; releases && i < count; i++) releases[i] = begin_freeing(pointers[i]);
  struct relay *relay = relay_new(callback, data);
  cl_int status =
      forward_clEnqueueSVMFree(call, queue, count, pointers, relay ? relay_svm_free : callback,
                               relay ?: data, wait_count, wait_list, event);
  for (cl_uint i = 0; releases && i < count; i++) {
    release_end(call, releases[i], !status);
    call->ticks = 0;
  }
  free(releases);
  if (status)
    free(relay);
  else
    opencl_command_queued(call, queue, wait_count, event);
  return status;
}
