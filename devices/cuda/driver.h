// The CUDA driver, as the command calls it.
#pragma once

#include <cuda.h>

#include "devices/lookup.h"
#include "devices/vendor.h"

void *cuda_lookup(const char *name);

// False, after device_fail, unless `status` is success.
bool cuda_succeeded(const char *function, CUresult status);

#define CUDA_CALL(name, ...)                                                                       \
  cuda_succeeded(#name, CALL_OR(CUDA_ERROR_NOT_FOUND, cuda_lookup, name, __VA_ARGS__))
