// The OpenCL loader, as the command calls it.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS // what every platform has
#include <CL/cl_ext.h>

#include "devices/lookup.h"
#include "devices/vendor.h"

void *opencl_lookup(const char *name);

// False, after device_fail, unless `status` is success.
bool opencl_succeeded(const char *function, cl_int status);

#define OPENCL_CALL(name, ...)                                                                     \
  opencl_succeeded(#name, CALL_OR(CL_INVALID_OPERATION, opencl_lookup, name, __VA_ARGS__))

// For a function that returns an object, and its status through a last argument, which this adds.
#define OPENCL_CREATE(object, name, ...)                                                           \
  ({                                                                                               \
    cl_int created = CL_INVALID_OPERATION;                                                         \
    (object) = CALL_OR(NULL, opencl_lookup, name, __VA_ARGS__, &created);                          \
    opencl_succeeded(#name, created);                                                              \
  })
