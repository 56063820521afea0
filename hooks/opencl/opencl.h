// What the OpenCL handlers share.
#pragma once

#include "opencl_functions.h"
#include "preload/record/handle_cache.h"

// What lies below our layer, once a loader has installed it.
extern const cl_icd_dispatch *_Atomic below_layer;

// For our own calls, which are never counted. Going below the layer spares them the loader.
#define DRIVER_OR_NULL(function)                                                                   \
  ({                                                                                               \
    const cl_icd_dispatch *below_ = below_layer;                                                   \
    below_ ? (type_of_##function *)below_->function : REAL_##function;                             \
  })

// The same for a function that returns a status. A small loader may lack it, and then it fails.
#define DRIVER(function) (DRIVER_OR_NULL(function) ?: (type_of_##function *)(void *)opencl_missing)
static inline cl_int opencl_missing(void) { return CL_INVALID_OPERATION; }

// INFO(size_t, clGetMemObjectInfo, buffer, CL_MEM_SIZE) is the answer, or 0 if there is none.
#define INFO(type, function, object, name)                                                         \
  ({                                                                                               \
    type answer_ = 0;                                                                              \
    DRIVER(function)(object, name, sizeof answer_, &answer_, NULL) ? (type)0 : answer_;            \
  })

// A sub-device counts as the device that it is part of. NULL if memory ran out.
struct device *opencl_device(cl_device_id id);

// The context's one device, or NULL if it has several.
struct device *opencl_device_of_context(struct thread *thread, cl_context context);

void opencl_install_layer(const char *library_path);
