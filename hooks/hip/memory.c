// Memory with an address: plain, pitched, managed, pinned, registered and stream-ordered.
#include "hooks/hip/streams.h"
#include "preload/record/choices.h"

// A request for no bytes succeeds, and gives a null pointer.
static void record(struct call *call, void *address, enum memory_kind kind, uint64_t padding) {
  if (!address || !call->requested_bytes) return;
  struct hip_gpu *gpu = hip_gpu_of(call, NULL);
  // HIP has no contexts to make, so a program takes up a device by putting memory there.
  if (kind == MEMORY_DEVICE) device_chosen(call, gpu->device);
  allocation_record(call, &(struct memory){address_key((uintptr_t)address), call->requested_bytes,
                                           kind, gpu->device, kind == MEMORY_DEVICE ? gpu : NULL,
                                           .unified = kind == MEMORY_SHARED, .padding = padding});
}

static int allocated(struct call *call, void **address, enum memory_kind kind, int status) {
  if (!status && address) record(call, *address, kind, 0);
  return status;
}

int on_hipMalloc(struct call *call, void **address, size_t bytes) {
  call->requested_bytes = bytes;
  return allocated(call, address, MEMORY_DEVICE, forward_hipMalloc(call, address, bytes));
}

int on_hipExtMallocWithFlags(struct call *call, void **address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  return allocated(call, address, MEMORY_DEVICE,
                   forward_hipExtMallocWithFlags(call, address, bytes, flags));
}

int on_hipMallocManaged(struct call *call, void **address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  return allocated(call, address, MEMORY_SHARED,
                   forward_hipMallocManaged(call, address, bytes, flags));
}

int on_hipMallocHost(struct call *call, void **address, size_t bytes) {
  call->requested_bytes = bytes;
  return allocated(call, address, MEMORY_HOST, forward_hipMallocHost(call, address, bytes));
}

int on_hipHostMalloc(struct call *call, void **address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  return allocated(call, address, MEMORY_HOST, forward_hipHostMalloc(call, address, bytes, flags));
}

int on_hipHostRegister(struct call *call, void *address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  return allocated(call, &address, MEMORY_HOST,
                   forward_hipHostRegister(call, address, bytes, flags));
}

int on_hipMallocPitch(struct call *call, void **address, size_t *pitch, size_t width,
                      size_t height) {
  call->requested_bytes = width * height;
  int status = forward_hipMallocPitch(call, address, pitch, width, height);
  if (!status && width && height) record(call, *address, MEMORY_DEVICE, (*pitch - width) * height);
  return status;
}

int on_hipMemAllocPitch(struct call *call, void **address, size_t *pitch, size_t width,
                        size_t height, unsigned element_bytes) {
  call->requested_bytes = width * height;
  int status = forward_hipMemAllocPitch(call, address, pitch, width, height, element_bytes);
  if (!status && width && height) record(call, *address, MEMORY_DEVICE, (*pitch - width) * height);
  return status;
}

int on_hipMalloc3D(struct call *call, struct hip_pitched *made, struct hip_extent extent) {
  size_t rows = extent.height * extent.depth;
  call->requested_bytes = extent.width * rows;
  int status = forward_hipMalloc3D(call, made, extent);
  if (!status) record(call, made->address, MEMORY_DEVICE, (made->pitch - extent.width) * rows);
  return status;
}

int on_hipFree(struct call *call, void *address) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&hip_api, address_key((uintptr_t)address));
  int status = forward_hipFree(call, address);
  release_end(call, release, !status);
  return status;
}

static int allocated_in_order(struct call *call, void **address, void *stream, int status) {
  if (status || !stream_operation_record(&hip_streams, call, hip_stream(call, stream)) || !*address)
    return status;
  allocation_record(call,
                    &(struct memory){address_key((uintptr_t)*address), call->requested_bytes,
                                     .device = hip_gpu_of(call, stream)->device, .pooled = true});
  return status;
}

int on_hipMallocAsync(struct call *call, void **address, size_t bytes, void *stream) {
  call->requested_bytes = bytes;
  return allocated_in_order(call, address, stream,
                            forward_hipMallocAsync(call, address, bytes, stream));
}

int on_hipMallocFromPoolAsync(struct call *call, void **address, size_t bytes, void *pool,
                              void *stream) {
  call->requested_bytes = bytes;
  return allocated_in_order(call, address, stream,
                            forward_hipMallocFromPoolAsync(call, address, bytes, pool, stream));
}

int on_hipFreeAsync(struct call *call, void *address, void *stream) {
  struct release release = release_begin(&hip_api, address_key((uintptr_t)address));
  int status = forward_hipFreeAsync(call, address, stream);
  release_end(call, release,
              !status && stream_operation_record(&hip_streams, call, hip_stream(call, stream)));
  return status;
}
