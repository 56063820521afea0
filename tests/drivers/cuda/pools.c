// Memory that outlives contexts: stream-ordered pools and virtual memory management.
#include <sys/mman.h>

#include "tests/drivers/cuda/driver.h"

struct CUmemPoolHandle_st {
  enum kind kind;
  int device;
};

static struct CUmemPoolHandle_st default_pools[DEVICE_LIMIT] = {{DEVICE, 0}, {DEVICE, 1}};

static struct CUmemPoolHandle_st pool_at(CUmemLocation location, CUmemAllocationType type) {
  bool on_device = location.type == CU_MEM_LOCATION_TYPE_DEVICE;
  enum kind kind = type == CU_MEM_ALLOCATION_TYPE_MANAGED ? SHARED : on_device ? DEVICE : HOST;
  return (struct CUmemPoolHandle_st){kind, on_device ? location.id : NO_DEVICE};
}

static CUresult allocate(unsigned long long *address, size_t bytes,
                         struct CUmemPoolHandle_st pool) {
  *address = 0;
  if (!bytes) return CUDA_SUCCESS;
  struct block *block =
      block_add((struct block){.bytes = bytes, .kind = pool.kind, .device = pool.device});
  if (block) *address = (uintptr_t)block->start;
  return block ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool *pool, CUdevice device) {
  if (!device_check(device)) *pool = &default_pools[device];
  return device_check(device);
}

CUresult cuMemPoolCreate(CUmemoryPool *pool, const CUmemPoolProps *properties) {
  *pool = malloc(sizeof **pool);
  **pool = pool_at(properties->location, properties->allocType);
  return CUDA_SUCCESS;
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  free(pool);
  return CUDA_SUCCESS;
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *address, size_t bytes, CUmemoryPool pool,
                                 CUstream stream) {
  if (stream_captures(stream)) {
    CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc.bytesize = bytes};
    node.alloc.poolProps.location = (CUmemLocation){CU_MEM_LOCATION_TYPE_DEVICE, pool->device};
    *address = node.alloc.dptr = (CUdeviceptr)malloc(bytes); // as lasting as the graph
    graph_add(stream_resolve(stream)->capture, node, (struct test_cuda_command){0});
    return CUDA_SUCCESS;
  }
  CUresult result = allocate(address, bytes, *pool);
  if (!result) stream_runs(stream);
  return result;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t bytes, CUstream stream) {
  CUcontext context = stream_context(stream);
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  return cuMemAllocFromPoolAsync(address, bytes, &default_pools[context->device], stream);
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream stream) {
  if (stream_captures(stream)) {
    CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free.dptr = address};
    graph_add(stream_resolve(stream)->capture, node, (struct test_cuda_command){0});
    return CUDA_SUCCESS;
  }
  CUresult result = address ? block_release((void *)address) : CUDA_SUCCESS;
  if (!result) stream_runs(stream);
  return result;
}

CUresult cuMemAddressReserve(CUdeviceptr *address, size_t bytes, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  int sharing = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
  void *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing, -1, 0);
  *address = (CUdeviceptr)start;
  return start == MAP_FAILED ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t bytes) {
  return munmap((void *)address, bytes) ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuMemCreate(CUmemGenericAllocationHandle *handle, size_t bytes,
                     const CUmemAllocationProp *properties, unsigned long long flags) {
  if (properties->requestedHandleTypes & CU_MEM_HANDLE_TYPE_FABRIC) return CUDA_ERROR_NOT_PERMITTED;
  return allocate(handle, bytes, pool_at(properties->location, properties->type));
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) { return block_release((void *)handle); }

CUresult cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags) {
  struct block *physical = block_at((void *)handle);
  if (!physical || block_at((void *)address)) return CUDA_ERROR_INVALID_VALUE;
  block_add((struct block){.start = (char *)address,
                           .bytes = bytes,
                           .kind = physical->kind,
                           .device = physical->device,
                           .physical = physical});
  return CUDA_SUCCESS;
}

// The range may hold several mappings, but no part of one.
CUresult cuMemUnmap(CUdeviceptr address, size_t bytes) {
  char *start = (char *)address, *end = start + bytes;
  const struct block *first = block_at(start), *last = block_at(end - 1);
  if (!first || !last || first->start != start || last->start + last->bytes != end)
    return CUDA_ERROR_INVALID_VALUE;
  for (const struct block *mapping; start < end && (mapping = block_at(start));) {
    start += mapping->bytes;
    block_release(mapping->start);
  }
  return CUDA_SUCCESS;
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle *handle, void *inside) {
  const struct block *mapping = block_at(inside);
  if (!mapping || !mapping->physical) return CUDA_ERROR_INVALID_VALUE;
  mapping->physical->references++;
  *handle = (uintptr_t)mapping->physical->start;
  return CUDA_SUCCESS;
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc *access,
                        size_t count) {
  return CUDA_SUCCESS;
}

CUresult cuMemGetAllocationGranularity(size_t *bytes, const CUmemAllocationProp *properties,
                                       CUmemAllocationGranularity_flags which) {
  *bytes = 2 << 20;
  return CUDA_SUCCESS;
}
