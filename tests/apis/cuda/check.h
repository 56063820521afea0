// What the CUDA test programs share.
#pragma once

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

static inline void expect_at(int wanted, int got, const char *what, int line) {
  if (got == wanted) return;
  fprintf(stderr, "line %d: %s gave %d, not %d\n", line, what, got, wanted);
  exit(1);
}

#define EXPECT(wanted, call) expect_at(wanted, call, #call, __LINE__)
#define OK(call) expect_at(0, call, #call, __LINE__)

// Makes the device's primary context current.
static inline CUcontext use_device(int device) {
  CUcontext context;
  OK(cuInit(0));
  OK(cuDevicePrimaryCtxRetain(&context, device));
  OK(cuCtxSetCurrent(context));
  return context;
}

static inline CUfunction load_kernel(const char *name) {
  CUmodule module;
  CUfunction kernel;
  OK(cuModuleLoadData(&module, name));
  OK(cuModuleGetFunction(&kernel, module, name));
  return kernel;
}

static inline void launch(CUfunction kernel, CUstream stream) {
  OK(cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL));
}

// Prints an answer, so that a traced run can be compared with an untraced one.
#define SHOW(call) printf("%s: %d\n", #call, (int)(call))
