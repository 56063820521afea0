// A libcudart.so.12 or .13 with what PyTorch calls, on any libcuda.so.1. NVIDIA's own starts only
// on NVIDIA's driver. Like that one, it finds the driver's functions by look-up. The two APIs'
// error numbers agree where it matters.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#pragma GCC visibility push(hidden)

enum { DEVICE_LIMIT = 8 };

void *driver_find(const char *name, int version);

// Makes the primary context of the thread's device current.
void context_bind(void);

// Keeps an error for cudaGetLastError, and returns it.
cudaError_t error_keep(int error);

#pragma GCC visibility pop

// `text` is the name before cuda.h's macros have added a version to it.
#define CALL_BY_NAME(text, name, ...)                                                              \
  ({                                                                                               \
    static __typeof__(&(name)) looked_up;                                                          \
    if (!looked_up) looked_up = driver_find(text, 12000);                                          \
    (int)looked_up(__VA_ARGS__);                                                                   \
  })

#define DRIVER(name, ...) CALL_BY_NAME(#name, name, __VA_ARGS__)
#define IN_CONTEXT(name, ...) (context_bind(), error_keep(CALL_BY_NAME(#name, name, __VA_ARGS__)))
