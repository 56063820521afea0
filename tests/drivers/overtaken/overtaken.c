// Lies between gputrace and the CUDA test driver, and holds up the return of each call that ends
// something until the program's `meanwhile` has run. An address that is freed is the next one
// given.
#include <cuda.h>
#include <stddef.h>

#include "tests/drivers/overtaken/overtaken.h"

void (*meanwhile)(void);
static CUdeviceptr freed;

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  if (!(*address = freed)) return cuMemAllocPitch_v2(address, &(size_t){0}, bytes, 1, 4);
  freed = 0;
  return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  freed = address;
  meanwhile();
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  meanwhile();
  return cuDeviceGet(&device, device);
}
