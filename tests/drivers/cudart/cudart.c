// A few calls of a runtime, for the test driver: NVIDIA's needs that of NVIDIA. Like that one, it
// finds the driver by look-up, and launches only the kernels that were registered with this copy.
#include <dlfcn.h>

#include "tests/drivers/cudart/cudart.h"

static void *find(const char *name) {
  void *address = NULL;
  __typeof__(&cuGetProcAddress) look_up =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  look_up(name, &address, 12000, 0, NULL);
  return address;
}

#define DRIVER(name, ...) ((int)((__typeof__(&(name)))find(#name))(__VA_ARGS__))

static const char *registered;

void __cudaRegisterFunction(const char *kernel) { registered = kernel; }

static void start(void) {
  static CUcontext context;
  if (context) return;
  DRIVER(cuInit, 0);
  DRIVER(cuDevicePrimaryCtxRetain, &context, 0);
  DRIVER(cuCtxSetCurrent, context);
}

const char *cudaGetErrorName(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "cudaErrorMemoryAllocation" : "cudaErrorUnknown";
}

cudaError_t cudaMalloc(void **address, size_t bytes) {
  start();
  return DRIVER(cuMemAlloc, (CUdeviceptr *)address, bytes);
}

cudaError_t cudaFree(void *address) { return DRIVER(cuMemFree, (CUdeviceptr)address); }

cudaError_t cudaMemcpy(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind) {
  return DRIVER(cuMemcpy, (CUdeviceptr)to, (CUdeviceptr)from, bytes);
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared, cudaStream_t stream) {
  if (kernel != registered) return cudaErrorInvalidDeviceFunction;
  start();
  static CUmodule module;
  static CUfunction function;
  if (!module) DRIVER(cuModuleLoadData, &module, kernel);
  if (!function) DRIVER(cuModuleGetFunction, &function, module, kernel);
  return DRIVER(cuLaunchKernel, function, grid.x, grid.y, grid.z, block.x, block.y, block.z, shared,
                stream, arguments, NULL);
}

cudaError_t cudaDeviceSynchronize(void) { return DRIVER(cuCtxSynchronize); }

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status) {
  start();
  // NVIDIA's runtimes too ask through a cuGetProcAddress that they have looked up with itself.
  return DRIVER(cuGetProcAddress, name, address, version, flags, NULL);
}
