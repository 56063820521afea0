// Memory with an address: plain, pitched, managed, pinned, registered and stream-ordered.
#include "hooks/cuda/contexts.h"
#include "hooks/cuda/pointers.h"
#include "hooks/cuda/streams.h"

// A request for no bytes can succeed, and give a null pointer.
static void allocated(struct call *call, uint64_t address, enum memory_kind kind) {
  if (address) context_allocation_record(call, address_key(address), 0, kind);
}

HOT_PATH CUresult on_cuMemAlloc_v2(struct call *call, CUdeviceptr *address, size_t bytes) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemAlloc_v2(call, address, bytes);
  if (!result) allocated(call, *address, MEMORY_DEVICE);
  return result;
}

CUresult on_cuMemAllocPitch_v2(struct call *call, CUdeviceptr *address, size_t *pitch, size_t width,
                               size_t height, unsigned element_bytes) {
  call->requested_bytes = width * height;
  CUresult result = forward_cuMemAllocPitch_v2(call, address, pitch, width, height, element_bytes);
  if (!result && *address)
    context_allocation_record(call, address_key(*address), (*pitch - width) * height,
                              MEMORY_DEVICE);
  return result;
}

CUresult on_cuMemAllocManaged(struct call *call, CUdeviceptr *address, size_t bytes,
                              unsigned flags) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemAllocManaged(call, address, bytes, flags);
  if (!result) allocated(call, *address, MEMORY_SHARED);
  return result;
}

CUresult on_cuMemAllocHost_v2(struct call *call, void **address, size_t bytes) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemAllocHost_v2(call, address, bytes);
  if (!result && bytes) allocated(call, (uintptr_t)*address, MEMORY_HOST);
  return result;
}

CUresult on_cuMemHostAlloc(struct call *call, void **address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemHostAlloc(call, address, bytes, flags);
  if (!result && bytes) allocated(call, (uintptr_t)*address, MEMORY_HOST);
  return result;
}

CUresult on_cuMemHostRegister_v2(struct call *call, void *address, size_t bytes, unsigned flags) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemHostRegister_v2(call, address, bytes, flags);
  if (!result) allocated(call, (uintptr_t)address, MEMORY_HOST);
  return result;
}

HOT_PATH CUresult on_cuMemFree_v2(struct call *call, CUdeviceptr address) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&cuda_api, address_key(address));
  CUresult result = forward_cuMemFree_v2(call, address);
  release_end(call, release, !result);
  return result;
}

CUresult on_cuMemFreeHost(struct call *call, void *address) {
  call_may_block(call, CAUSE_WAITING);
  struct release release = release_begin(&cuda_api, address_key((uintptr_t)address));
  CUresult result = forward_cuMemFreeHost(call, address);
  release_end(call, release, !result);
  return result;
}

CUresult on_cuMemHostUnregister(struct call *call, void *address) {
  return on_cuMemFreeHost(call, address);
}

// A pool's memory has no owner: it outlives contexts, and even its pool.
static void allocated_in_order(struct call *call, CUstream stream, CUdeviceptr address,
                               bool from_any_pool) {
  if (!operation_record(call, stream) || !address) return;
  struct memory memory = {
      .key = address_key(address), .bytes = call->requested_bytes, .pooled = true};
  if (from_any_pool) pointer_ask(address, &memory);
  if (!memory.device) memory.device = gpu_of_stream(call, stream)->device;
  memory.unified = memory.kind == MEMORY_SHARED;
  allocation_record(call, &memory);
}

CUresult on_cuMemAllocAsync(struct call *call, CUdeviceptr *address, size_t bytes,
                            CUstream stream) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemAllocAsync(call, address, bytes, stream);
  if (!result) allocated_in_order(call, stream, *address, false);
  return result;
}

CUresult on_cuMemAllocFromPoolAsync(struct call *call, CUdeviceptr *address, size_t bytes,
                                    CUmemoryPool pool, CUstream stream) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemAllocFromPoolAsync(call, address, bytes, pool, stream);
  if (!result) allocated_in_order(call, stream, *address, true);
  return result;
}

CUresult on_cuMemFreeAsync(struct call *call, CUdeviceptr address, CUstream stream) {
  struct release release = release_begin(&cuda_api, address_key(address));
  CUresult result = forward_cuMemFreeAsync(call, address, stream);
  release_end(call, release, !result && operation_record(call, stream));
  return result;
}
