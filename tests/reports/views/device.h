// OpenCL's first CPU device, for the programs that the views are tested on.
#pragma once

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

struct rig {
  cl_device_id device;
  cl_context context;
  cl_program program;
};

static inline void require_at(cl_int status, int line) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "line %d: OpenCL error %d\n", line, status);
  exit(1);
}

#define REQUIRE(status) require_at(status, __LINE__)

static inline struct rig rig_open(const char *source) {
  struct rig rig = {0};
  cl_platform_id platforms[8];
  cl_uint count;
  cl_int status;
  REQUIRE(clGetPlatformIDs(8, platforms, &count));
  for (cl_uint i = 0; i < count && i < 8 && !rig.device; i++)
    clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &rig.device, NULL);
  rig.context = clCreateContext(NULL, 1, &rig.device, NULL, NULL, &status);
  REQUIRE(status);
  rig.program = clCreateProgramWithSource(rig.context, 1, &source, NULL, &status);
  REQUIRE(clBuildProgram(rig.program, 0, NULL, NULL, NULL, NULL));
  return rig;
}

static inline cl_command_queue rig_queue(const struct rig *rig) {
  cl_int status;
  cl_command_queue queue =
      clCreateCommandQueueWithProperties(rig->context, rig->device, NULL, &status);
  REQUIRE(status);
  return queue;
}

static inline cl_kernel rig_kernel(const struct rig *rig, const char *name, cl_mem argument) {
  cl_int status;
  cl_kernel kernel = clCreateKernel(rig->program, name, &status);
  REQUIRE(status);
  REQUIRE(clSetKernelArg(kernel, 0, sizeof(cl_mem), &argument));
  return kernel;
}

static inline void launch(cl_command_queue queue, cl_kernel kernel, size_t items) {
  REQUIRE(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static inline void sleep_ms(long ms) {
  nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}
