// An OpenCL context and queue on the first device.
#pragma once

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static void expect(int holds, const char *what) {
  if (holds) return;
  fprintf(stderr, "%s failed\n", what);
  exit(99);
}

static void set_up(void) {
  cl_platform_id platform;
  expect(!clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
  expect(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
  expect(queue != NULL, "clCreateCommandQueueWithProperties");
}
