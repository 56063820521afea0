// Kernels, as nvcc's stubs register and launch them. Registering must not touch the driver.
#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "tests/drivers/pytorch/cudart/runtime.h"

struct kernel {
  const void *stub;
  const char *name;
  CUfunction function[DEVICE_LIMIT];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_stub;

static __thread struct configuration {
  dim3 grid, block;
  size_t shared_bytes;
  cudaStream_t stream;
} pushed;

static int compare(const void *left, const void *right) {
  const struct kernel *a = left, *b = right;
  return (a->stub > b->stub) - (a->stub < b->stub);
}

void **__cudaRegisterFatBinary(void *image) { return image; }
void __cudaRegisterFatBinaryEnd(void) {}
void __cudaUnregisterFatBinary(void) {}
void __cudaRegisterVar(void) {}

void __cudaRegisterFunction(void **module, const void *stub, char *device_name, const char *name) {
  struct kernel *kernel = malloc(sizeof *kernel);
  *kernel = (struct kernel){.stub = stub, .name = name};
  pthread_mutex_lock(&lock);
  tsearch(kernel, &by_stub, compare);
  pthread_mutex_unlock(&lock);
}

// Loaded at its first launch on each device. NULL if it was never registered.
static CUfunction function_of(const void *stub) {
  static CUmodule modules[DEVICE_LIMIT];
  int device;
  cudaGetDevice(&device);
  pthread_mutex_lock(&lock);
  struct kernel **found = tfind(&stub, &by_stub, compare);
  CUfunction *function = found ? &(*found)->function[device] : NULL;
  if (!modules[device]) IN_CONTEXT(cuModuleLoadData, &modules[device], "image");
  if (function && !*function)
    IN_CONTEXT(cuModuleGetFunction, function, modules[device], (*found)->name);
  pthread_mutex_unlock(&lock);
  return function ? *function : NULL;
}

cudaError_t cudaLaunchKernel(const void *stub, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t stream) {
  return IN_CONTEXT(cuLaunchKernel, function_of(stub), grid.x, grid.y, grid.z, block.x, block.y,
                    block.z, shared_bytes, stream, arguments, NULL);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *how, const void *stub, void **arguments) {
  return cudaLaunchKernel(stub, how->gridDim, how->blockDim, arguments, how->dynamicSmemBytes,
                          how->stream);
}

cudaError_t __cudaGetKernel(const void **kernel, const void *stub) {
  *kernel = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                               size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                     cudaStream_t stream) {
  pushed = (struct configuration){grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_bytes,
                                       cudaStream_t *stream) {
  *grid = pushed.grid;
  *block = pushed.block;
  *shared_bytes = pushed.shared_bytes;
  *stream = pushed.stream;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *stub, enum cudaFuncAttribute attribute, int value) {
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *stub) {
  // The structure has grown within a major version, so the caller's may be shorter than ours.
  attributes->maxThreadsPerBlock = 1024;
  attributes->numRegs = 32;
  attributes->sharedSizeBytes = 0;
  attributes->ptxVersion = attributes->binaryVersion = 86;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *stub,
                                                          int block_size, size_t shared_bytes) {
  *blocks = 4;
  return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *stub,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, stub, block_size, shared_bytes);
}
