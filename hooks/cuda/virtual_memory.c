// Virtual memory management.
#include "hooks/common/virtual_memory.h"
#include "hooks/cuda/gpus.h"

static struct memory_key physical_key(CUmemGenericAllocationHandle handle) {
  return handle_key((void *)handle);
}

static struct memory physical_memory(const struct call *call, CUmemGenericAllocationHandle handle,
                                     CUmemLocation location) {
  bool on_device = location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  return (struct memory){.key = physical_key(handle),
                         .bytes = call->requested_bytes,
                         .kind = on_device ? MEMORY_DEVICE : MEMORY_HOST,
                         .device = (on_device ? gpu_at(location.id) : gpu_current(call))->device};
}

CUresult on_cuMemCreate(struct call *call, CUmemGenericAllocationHandle *handle, size_t bytes,
                        const CUmemAllocationProp *properties, unsigned long long flags) {
  call->requested_bytes = bytes;
  CUresult result = forward_cuMemCreate(call, handle, bytes, properties, flags);
  if (result) return result;
  struct memory memory = physical_memory(call, *handle, properties->location);
  allocation_record(call, &memory);
  return result;
}

// Another process's memory is no allocation of this one, but copies need its kind and its device.
CUresult on_cuMemImportFromShareableHandle(struct call *call, CUmemGenericAllocationHandle *handle,
                                           void *shared, CUmemAllocationHandleType type) {
  CUresult result = forward_cuMemImportFromShareableHandle(call, handle, shared, type);
  if (result) return result;
  struct memory memory;
  CUmemAllocationProp properties;
  if (allocation_find(&cuda_api, physical_key(*handle), &memory)) {
    allocation_retain(&cuda_api, memory.key);
  } else if (!DRIVER(cuMemGetAllocationPropertiesFromHandle, &properties, *handle)) {
    memory = physical_memory(call, *handle, properties.location);
    view_record(&cuda_api, &memory, (struct place){0});
  }
  return result;
}

CUresult on_cuMemRetainAllocationHandle(struct call *call, CUmemGenericAllocationHandle *handle,
                                        void *address) {
  CUresult result = forward_cuMemRetainAllocationHandle(call, handle, address);
  if (!result) allocation_retain(&cuda_api, physical_key(*handle));
  return result;
}

CUresult on_cuMemRelease(struct call *call, CUmemGenericAllocationHandle handle) {
  struct release release = release_begin(&cuda_api, physical_key(handle));
  CUresult result = forward_cuMemRelease(call, handle);
  release_end(call, release, !result);
  return result;
}

CUresult on_cuMemMap(struct call *call, CUdeviceptr address, size_t bytes, size_t offset,
                     CUmemGenericAllocationHandle handle, unsigned long long flags) {
  CUresult result = forward_cuMemMap(call, address, bytes, offset, handle, flags);
  if (!result) mapping_record(call, address, bytes, (struct place){physical_key(handle), offset});
  return result;
}

CUresult on_cuMemUnmap(struct call *call, CUdeviceptr start, size_t bytes) {
  struct unmapping unmapping = unmapping_begin(call, start, bytes);
  CUresult result = forward_cuMemUnmap(call, start, bytes);
  unmapping_end(call, unmapping, !result);
  return result;
}
