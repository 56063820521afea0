// The instant driver as an OpenCL that is built on CUDA, as PoCL's can be: each buffer is an
// allocation of CUDA's.
#include <cuda.h>

#include "tests/drivers/instant.h"

static cl_icd_dispatch plain;

static void *create_buffer(cl_context context, cl_bitfield flags, size_t size, void *host,
                           cl_int *status) {
  CUcontext below;
  CUdeviceptr memory;
  if (cuInit(0) || cuDevicePrimaryCtxRetain(&below, 0) || cuCtxSetCurrent(below) ||
      cuMemAlloc(&memory, size))
    abort();
  struct object *buffer = (struct object *)plain.clCreateBuffer(context, flags, size, host, status);
  buffer->start = memory;
  return buffer;
}

static cl_int release_buffer(struct object *buffer) {
  if (buffer->references == 1 && cuMemFree(buffer->start)) abort();
  return plain.clReleaseMemObject((cl_mem)buffer);
}

__attribute__((constructor(102))) static void build_on_cuda(void) {
  plain = instant_table;
  SET(clCreateBuffer, create_buffer);
  SET(clReleaseMemObject, release_buffer);
}
