// The runtime as one that is built on CUDA's driver. All of its streams are CUDA's default one.
#include <cuda.h>

#include "tests/drivers/hip/runtime.h"

static int enter(void) {
  static CUcontext context;
  if (!context && (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0))) return 1;
  return cuCtxSetCurrent(context);
}

int hipMalloc(void **address, size_t bytes) {
  return enter() || cuMemAlloc((CUdeviceptr *)address, bytes);
}

int hipFree(void *address) { return cuMemFree((CUdeviceptr)address); }

int hipMemcpyHtoD(void *to, const void *from, size_t bytes) {
  return cuMemcpyHtoD((CUdeviceptr)to, from, bytes);
}

int hipStreamSynchronize(void *stream) { return cuStreamSynchronize(NULL); }

int hipLaunchKernel(const void *name, struct dimensions grid, struct dimensions block,
                    void **arguments, size_t shared, void *stream) {
  CUmodule module;
  CUfunction kernel;
  return cuModuleLoadData(&module, name) || cuModuleGetFunction(&kernel, module, name) ||
         cuLaunchKernel(kernel, grid.x, 1, 1, block.x, 1, 1, 0, NULL, NULL, NULL);
}

int hipEventCreateWithFlags(CUevent *event, unsigned flags) { return cuEventCreate(event, 0); }

int hipEventRecord(CUevent event, void *stream) { return cuEventRecord(event, NULL); }

int hipEventElapsedTime(float *ms, CUevent from, CUevent to) {
  return enter() ?: (int)cuEventElapsedTime(ms, from, to);
}
