// The references to events, kernels and the like, where a call means nothing more.

#include "hooks/common/handler.h"
#include "hooks/opencl/opencl.h"

#define ON_CREATE(symbol, kind)                                                                    \
  ON(symbol) {                                                                                     \
    result_of_##symbol handle = FORWARD_UNCHANGED(symbol);                                         \
    object_made(call, kind, handle);                                                               \
    return handle;                                                                                 \
  }

ON_CREATE(clCreateEventFromEGLSyncKHR, OBJECT_EVENT)
ON_CREATE(clCreateEventFromGLsyncKHR, OBJECT_EVENT)
ON_CREATE(clCreateProgramWithSource, OBJECT_PROGRAM)
ON_CREATE(clCreateSampler, OBJECT_SAMPLER)
ON_CREATE(clCreateSamplerWithProperties, OBJECT_SAMPLER)

ON_SUCCESS(clRetainCommandQueue, object_retained(OBJECT_QUEUE, command_queue))
ON_SUCCESS(clRetainContext, object_retained(OBJECT_CONTEXT, context))
ON_SUCCESS(clRetainEvent, object_retained(OBJECT_EVENT, event))
ON_SUCCESS(clRetainKernel, object_retained(OBJECT_KERNEL, kernel))
ON_SUCCESS(clRetainProgram, object_retained(OBJECT_PROGRAM, program))
ON_SUCCESS(clRetainSampler, object_retained(OBJECT_SAMPLER, sampler))

ON_ENTRY(clReleaseEvent, object_released(OBJECT_EVENT, event))
ON_ENTRY(clReleaseKernel, object_released(OBJECT_KERNEL, kernel))
ON_ENTRY(clReleaseProgram, object_released(OBJECT_PROGRAM, program))
ON_ENTRY(clReleaseSampler, object_released(OBJECT_SAMPLER, sampler))
