// Virtual memory management.
#include "hooks/common/virtual_memory.h"
#include "hooks/hip/gpus.h"

static struct memory physical_memory(const struct call *call, void *handle,
                                     const void *properties) {
  // A hipMemAllocationProp has two words before its location, and had one before HIP 5.3.
  const struct hip_location *location =
      (const void *)((const int *)properties + (hip_version() < HIP_5_3 ? 1 : 2));
  bool on_device = location->type == LOCATION_DEVICE;
  struct hip_gpu *gpu = on_device ? hip_gpu_at(location->ordinal) : hip_gpu_of(call, NULL);
  return (struct memory){handle_key(handle), call->requested_bytes,
                         on_device ? MEMORY_DEVICE : MEMORY_HOST, .device = gpu->device};
}

int on_hipMemCreate(struct call *call, void **handle, size_t bytes, const void *properties,
                    uint64_t flags) {
  call->requested_bytes = bytes;
  int status = forward_hipMemCreate(call, handle, bytes, properties, flags);
  if (status) return status;
  struct memory memory = physical_memory(call, *handle, properties);
  allocation_record(call, &memory);
  return status;
}

int on_hipMemRetainAllocationHandle(struct call *call, void **handle, void *address) {
  int status = forward_hipMemRetainAllocationHandle(call, handle, address);
  if (!status) allocation_retain(&hip_api, handle_key(*handle));
  return status;
}

int on_hipMemRelease(struct call *call, void *handle) {
  struct release release = release_begin(&hip_api, handle_key(handle));
  int status = forward_hipMemRelease(call, handle);
  release_end(call, release, !status);
  return status;
}

// Memory that another process exported is no allocation, and its mapping counts as a device's.
int on_hipMemMap(struct call *call, void *address, size_t bytes, size_t offset, void *handle,
                 uint64_t flags) {
  int status = forward_hipMemMap(call, address, bytes, offset, handle, flags);
  if (!status)
    mapping_record(call, (uintptr_t)address, bytes, (struct place){handle_key(handle), offset});
  return status;
}

int on_hipMemUnmap(struct call *call, void *start, size_t bytes) {
  struct unmapping unmapping = unmapping_begin(call, (uintptr_t)start, bytes);
  int status = forward_hipMemUnmap(call, start, bytes);
  unmapping_end(call, unmapping, !status);
  return status;
}
