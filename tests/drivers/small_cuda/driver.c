// A driver such as a simulator or a mock has: the commonest functions, and no way to ask it about
// a context, a stream, a pointer or a kernel. With LOOK_UPS it has a careless cuGetProcAddress.
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <stdlib.h>
#include <string.h>

#define SUCCEEDS(name, ...)                                                                        \
  CUresult name(__VA_ARGS__) { return CUDA_SUCCESS; }
#define MAKES(name, type, ...)                                                                     \
  CUresult name(type *made, __VA_ARGS__) {                                                         \
    static char handle;                                                                            \
    *made = (void *)&handle;                                                                       \
    return CUDA_SUCCESS;                                                                           \
  }

SUCCEEDS(cuInit, unsigned flags)
MAKES(cuCtxCreate_v2, CUcontext, unsigned flags, CUdevice device)
SUCCEEDS(cuCtxDestroy_v2, CUcontext context)
MAKES(cuDevicePrimaryCtxRetain, CUcontext, CUdevice device)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2, CUdevice device)
SUCCEEDS(cuCtxSynchronize, void)
MAKES(cuModuleLoadData, CUmodule, const void *image)
MAKES(cuModuleGetFunction, CUfunction, CUmodule module, const char *name)
MAKES(cuStreamCreate, CUstream, unsigned flags)
SUCCEEDS(cuStreamBeginCapture_v2, CUstream stream, CUstreamCaptureMode mode)
SUCCEEDS(cuStreamEndCapture, CUstream stream, CUgraph *graph)
SUCCEEDS(cuMemcpy, CUdeviceptr to, CUdeviceptr from, size_t bytes)
SUCCEEDS(cuLaunchKernel, CUfunction kernel, unsigned x, unsigned y, unsigned z, unsigned block_x,
         unsigned block_y, unsigned block_z, unsigned shared, CUstream stream, void **arguments,
         void **extra)

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes) {
  static CUdeviceptr next = 1ULL << 40;
  *address = next;
  next += bytes;
  return bytes ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

#ifdef LOOK_UPS
// One address serves the 32-bit names too.
__asm__(".globl cuMemAlloc; .type cuMemAlloc, %function; .set cuMemAlloc, cuMemAlloc_v2");

CUresult cuFuncGetName(const char **name, CUfunction kernel) { return CUDA_ERROR_NOT_SUPPORTED; }

CUresult cuDeviceGetCount(int *count) {
  *count = 1;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version) {
  *version = CUDA_VERSION;
  return CUDA_SUCCESS;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags) {
  *address = strcmp(name, "cuMemAlloc") ? NULL : cuMemAlloc_v2;
  return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}
#endif
