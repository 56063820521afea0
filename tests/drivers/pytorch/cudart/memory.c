// Allocations, copies and fills.
#include "tests/drivers/pytorch/cudart/runtime.h"

cudaError_t cudaMalloc(void **address, size_t bytes) {
  *address = NULL;
  return bytes ? IN_CONTEXT(cuMemAlloc, (CUdeviceptr *)address, bytes) : cudaSuccess;
}

cudaError_t cudaFree(void *address) {
  context_bind();
  return address ? IN_CONTEXT(cuMemFree, (CUdeviceptr)address) : cudaSuccess;
}

cudaError_t cudaHostAlloc(void **address, size_t bytes, unsigned flags) {
  return IN_CONTEXT(cuMemHostAlloc, address, bytes, flags);
}

cudaError_t cudaMallocHost(void **address, size_t bytes) {
  return cudaHostAlloc(address, bytes, 0);
}

cudaError_t cudaFreeHost(void *address) { return IN_CONTEXT(cuMemFreeHost, address); }

cudaError_t cudaHostRegister(void *address, size_t bytes, unsigned flags) {
  return IN_CONTEXT(cuMemHostRegister, address, bytes, flags);
}

cudaError_t cudaHostUnregister(void *address) { return IN_CONTEXT(cuMemHostUnregister, address); }

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  return IN_CONTEXT(cuMemGetInfo, available, total);
}

cudaError_t cudaMemsetAsync(void *address, int value, size_t bytes, cudaStream_t stream) {
  return IN_CONTEXT(cuMemsetD8Async, (CUdeviceptr)address, value, bytes, stream);
}

cudaError_t cudaMemset(void *address, int value, size_t bytes) {
  return IN_CONTEXT(cuMemsetD8, (CUdeviceptr)address, value, bytes);
}

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  return IN_CONTEXT(cuMemcpy, (CUdeviceptr)to, (CUdeviceptr)from, bytes);
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream) {
  if (kind == cudaMemcpyHostToDevice)
    return IN_CONTEXT(cuMemcpyHtoDAsync, (CUdeviceptr)to, from, bytes, stream);
  if (kind == cudaMemcpyDeviceToHost)
    return IN_CONTEXT(cuMemcpyDtoHAsync, to, (CUdeviceptr)from, bytes, stream);
  return IN_CONTEXT(cuMemcpyAsync, (CUdeviceptr)to, (CUdeviceptr)from, bytes, stream);
}

cudaError_t cudaMemcpyPeerAsync(void *to, int to_device, const void *from, int from_device,
                                size_t bytes, cudaStream_t stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *found, const void *address) {
  *found = (struct cudaPointerAttributes){.devicePointer = (void *)address,
                                          .hostPointer = (void *)address};
  CUpointer_attribute asked[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                 CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void *answers[] = {&found->type, &found->device};
  return IN_CONTEXT(cuPointerGetAttributes, 2, asked, answers, (CUdeviceptr)address);
}
