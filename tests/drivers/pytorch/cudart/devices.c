// Errors, look-ups and devices.
#include <dlfcn.h>
#include <stdio.h>

#include "tests/drivers/pytorch/cudart/runtime.h"

static __thread int current_device;
static __thread cudaError_t last_error;

void *driver_find(const char *name, int version) {
  void *address = NULL;
  __typeof__(&cuGetProcAddress) look_up =
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuGetProcAddress_v2");
  look_up(name, &address, version, 0, NULL);
  return address;
}

cudaError_t error_keep(int error) {
  if (error && error != cudaErrorNotReady) last_error = error;
  return error;
}

void context_bind(void) {
  static CUcontext primary[DEVICE_LIMIT];
  static __thread CUcontext bound;
  if (!primary[current_device]) {
    DRIVER(cuInit, 0);
    DRIVER(cuDevicePrimaryCtxRetain, &primary[current_device], current_device);
  }
  if (bound != primary[current_device]) DRIVER(cuCtxSetCurrent, bound = primary[current_device]);
}

cudaError_t cudaPeekAtLastError(void) { return last_error; }

cudaError_t cudaGetLastError(void) {
  cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorName(cudaError_t error) {
  switch (error) {
  case cudaSuccess: return "cudaSuccess";
  case cudaErrorMemoryAllocation: return "cudaErrorMemoryAllocation";
  case cudaErrorNotSupported: return "cudaErrorNotSupported";
  default: return "cudaErrorUnknown";
  }
}

const char *cudaGetErrorString(cudaError_t error) {
  return error == cudaErrorMemoryAllocation ? "out of memory" : cudaGetErrorName(error);
}

cudaError_t cudaRuntimeGetVersion(int *version) {
  *version = CUDART_VERSION;
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int *version) { return DRIVER(cuDriverGetVersion, version); }

static int unsupported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

// PyTorch insists on finding a long list of functions, most of which it never calls.
cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **address, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *status) {
  *address = driver_find(name, (int)version) ?: (void *)unsupported;
  if (status) *status = cudaDriverEntryPointSuccess;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count) {
  static int known;
  int error = known ? 0 : DRIVER(cuInit, 0) ?: DRIVER(cuDeviceGetCount, &known);
  *count = known;
  return error_keep(error);
}

cudaError_t cudaGetDevice(int *device) {
  *device = current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  current_device = device;
  context_bind();
  return cudaSuccess;
}

cudaError_t cudaSetDeviceFlags(unsigned flags) { return cudaSuccess; }

cudaError_t cudaDeviceSynchronize(void) { return IN_CONTEXT(cuCtxSynchronize); }

cudaError_t cudaDeviceCanAccessPeer(int *can, int device, int peer) {
  *can = 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetPCIBusId(char *text, int size, int device) {
  snprintf(text, size, "0000:%02x:00.0", device + 1);
  return cudaSuccess;
}

cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
  return IN_CONTEXT(cuCtxGetStreamPriorityRange, least, greatest);
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int device) {
  return IN_CONTEXT(cuDeviceGetAttribute, value, (int)attribute, device);
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device) {
  *properties = (struct cudaDeviceProp){
      .major = 8,
      .minor = 6,
      .warpSize = 32,
      .multiProcessorCount = 80,
      .maxThreadsPerBlock = 1024,
      .maxThreadsPerMultiProcessor = 1536,
      .maxBlocksPerMultiProcessor = 16,
      .maxThreadsDim = {1024, 1024, 64},
      .maxGridSize = {2147483647, 65535, 65535},
      .pciBusID = device + 1,
      .sharedMemPerBlock = 49152,
      .sharedMemPerBlockOptin = 101376,
      .sharedMemPerMultiprocessor = 102400,
      .regsPerBlock = 65536,
      .regsPerMultiprocessor = 65536,
      .l2CacheSize = 6 << 20,
      .unifiedAddressing = 1,
  };
  DRIVER(cuInit, 0);
  DRIVER(cuDeviceGetName, properties->name, sizeof properties->name, device);
  return error_keep(DRIVER(cuDeviceTotalMem, &properties->totalGlobalMem, device));
}
