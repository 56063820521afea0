// A HIP runtime that does nothing, for what the real ones cannot serve: the functions and the
// lasting last error of ROCm 7, mipmapped arrays, HIP built on another API, and the cost of a call.
// It has two GPUs, or as many as TEST_HIP_GPUS says. A kernel's handle is its name.
#pragma once

#include <stddef.h>

struct dimensions {
  unsigned x, y, z;
};

// The functions that test programs in C call.
int hipSetDevice(int device);
int hipMalloc(void **address, size_t bytes);
int hipFree(void *address);
int hipMemcpyHtoD(void *to, const void *from, size_t bytes);
int hipStreamCreate(void **stream);
int hipStreamSynchronize(void *stream);
int hipLaunchKernel(const void *kernel, struct dimensions grid, struct dimensions block,
                    void **arguments, size_t shared, void *stream);

// Marks a function that a runtime built on another API defines for itself.
#define REPLACEABLE __attribute__((weak))
