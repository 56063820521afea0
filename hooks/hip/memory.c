// Memory with an address: plain, pitched, managed, pinned, registered and stream-ordered.
#include "hooks/hip/memory.h"

#include "hooks/hip/streams.h"
#include "preload/record/choices.h"

void hip_allocation_record(struct call *call, struct memory_key key, enum memory_kind kind,
                           uint64_t padding) {
  if (!key.value || !call->requested_bytes) return;
  struct hip_gpu *gpu = hip_gpu_of(call, NULL);
  // HIP has no contexts to make, so a program takes up a device by putting memory there.
  if (kind == MEMORY_DEVICE && !gpu->has_memory && !atomic_exchange(&gpu->has_memory, true))
    device_chosen(call, gpu->device);
  allocation_record(call, &(struct memory){key, call->requested_bytes, kind, gpu->device,
                                           kind == MEMORY_DEVICE ? gpu : NULL,
                                           .unified = kind == MEMORY_SHARED, .padding = padding});
}

bool hip_pointer_ask(const void *address, struct memory *found) {
  struct {
    int type, ordinal;
    void *on_device, *on_host;
    int is_managed, room[9];
  } attributes = {0};
  bool is_old = hip_version() < HIP_6;
  // HIP 5 fails for an unknown address. HIP 6 put a type for it before the host's and the device's.
  if (HIP(hipPointerGetAttributes, &attributes, address) || (!is_old && !attributes.type))
    return false;
  found->kind = attributes.is_managed        ? MEMORY_SHARED
                : attributes.type == !is_old ? MEMORY_HOST
                                             : MEMORY_DEVICE;
  found->device = hip_gpu_at(attributes.ordinal)->device;
  return true;
}

static void record(struct call *call, void *address, enum memory_kind kind, uint64_t padding) {
  hip_allocation_record(call, address_key((uintptr_t)address), kind, padding);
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

// A pool that the program names need not be on the stream's device.
static int allocated_in_order(struct call *call, void **address, void *stream, bool from_any_pool,
                              int status) {
  if (status || !stream_operation_record(&hip_streams, call, hip_stream(call, stream)) || !*address)
    return status;
  struct memory memory = {address_key((uintptr_t)*address), call->requested_bytes, .pooled = true};
  if (from_any_pool) hip_pointer_ask(*address, &memory);
  if (!memory.device) memory.device = hip_gpu_of(call, stream)->device;
  allocation_record(call, &memory);
  return status;
}

int on_hipMallocAsync(struct call *call, void **address, size_t bytes, void *stream) {
  call->requested_bytes = bytes;
  return allocated_in_order(call, address, stream, false,
                            forward_hipMallocAsync(call, address, bytes, stream));
}

int on_hipMallocFromPoolAsync(struct call *call, void **address, size_t bytes, void *pool,
                              void *stream) {
  call->requested_bytes = bytes;
  return allocated_in_order(call, address, stream, true,
                            forward_hipMallocFromPoolAsync(call, address, bytes, pool, stream));
}

int on_hipFreeAsync(struct call *call, void *address, void *stream) {
  struct release release = release_begin(&hip_api, address_key((uintptr_t)address));
  int status = forward_hipFreeAsync(call, address, stream);
  release_end(call, release,
              !status && stream_operation_record(&hip_streams, call, hip_stream(call, stream)));
  return status;
}
