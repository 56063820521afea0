// The opening that OpenCL test programs share: the first device, a queue and a few kernels.
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "hooks/opencl/vendor.h"
#include "tests/scenario.h"

static inline void require_success(int status, const char *call, int line) {
  if (!status) return;
  fprintf(stderr, "line %d: %s: %d\n", line, call, status);
  exit(99);
}

#define OK(call) require_success(call, #call, __LINE__)

// MADE(clCreateBuffer, context, ...) supplies the last argument, and checks it.
#define MADE(function, ...)                                                                        \
  ({                                                                                               \
    cl_int error_;                                                                                 \
    __auto_type made_ = function(__VA_ARGS__, &error_);                                            \
    OK(error_);                                                                                    \
    made_;                                                                                         \
  })

#define RIG_SOURCE                                                                                 \
  "kernel void bump(global int *a) { a[get_global_id(0)] += 1; }\n"                                \
  "kernel void flip(global int *a) { a[get_global_id(0)] ^= 1; }\n"                                \
  "kernel void spin(global int *a) {\n"                                                            \
  "  int x = a[0]; for (int i = 0; i < 2000000; i++) x = x * 31 + (x >> 3); a[0] = x; }\n"

struct rig {
  cl_platform_id platform;
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
};

static inline cl_program rig_build(cl_context context) {
  cl_program program =
      MADE(clCreateProgramWithSource, context, 1, &(const char *){RIG_SOURCE}, NULL);
  OK(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  return program;
}

static inline struct rig rig_open(void) {
  struct rig rig;
  OK(clGetPlatformIDs(1, &rig.platform, NULL));
  OK(clGetDeviceIDs(rig.platform, CL_DEVICE_TYPE_ALL, 1, &rig.device, NULL));
  rig.context = MADE(clCreateContext, NULL, 1, &rig.device, NULL, NULL);
  rig.queue = MADE(clCreateCommandQueue, rig.context, rig.device, 0);
  rig.program = rig_build(rig.context);
  return rig;
}

static inline cl_mem rig_buffer(const struct rig *rig, size_t size) {
  return MADE(clCreateBuffer, rig->context, CL_MEM_READ_WRITE, size, NULL);
}

static inline cl_kernel rig_kernel(const struct rig *rig, const char *name, cl_mem buffer) {
  cl_kernel kernel = MADE(clCreateKernel, rig->program, name);
  OK(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
  return kernel;
}

static inline void rig_launch(cl_command_queue queue, cl_kernel kernel, cl_event *event) {
  OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL, event));
}
