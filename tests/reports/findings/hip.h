// The operations of planted.c, in HIP. TEST_HIP_CODE names the code object of
// tests/apis/hip/module.hip.
#pragma once

#include "tests/apis/hip/check.h"

typedef char *memory;
typedef hipEvent_t event;
typedef hipStream_t queue_object;
enum { SHAPED_ITEMS = 1 << 12 };

static hipModule_t module;
static hipFunction_t kernel, worker;

#define TRY_ALLOCATE(to, size) (!hipMalloc((void **)&(to), size))
#define ALLOCATE(to, size) OK(hipMalloc((void **)&(to), size))
#define FREE(buffer) OK(hipFree(buffer))
#define PINNED(to, size) OK(hipHostMalloc(&(to), size, 0))
#define FREE_PINNED(buffer) OK(hipHostFree(buffer))
#define UPLOAD(to, at, from, size) OK(hipMemcpyHtoDAsync((to) + (at), from, size, NULL))
#define LAUNCH() OK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL))
#define WAIT() OK(hipStreamSynchronize(NULL))
#define TRY_CALL(valid) hipModuleLaunchKernel(kernel, 1, 1, 1, (valid) ? 1 : 9999, 1, 1, 0, 0, 0, 0)
#define DOWNLOAD(to, from, size) OK(hipMemcpyDtoH(to, from, size))
#define COPY(to, from, size) OK(hipMemcpyDtoDAsync(to, from, size, NULL))
#define SHAPED(groups, size) OK(hipModuleLaunchKernel(worker, groups, 1, 1, size, 1, 1, 0, 0, 0, 0))
#define WORK(us) SHAPED(us, 64)
#define ENDLESS() WORK(60000000)
#define MAKE_EVENT(to) OK(hipEventCreate(&(to)))
#define RELEASE_EVENT(made) OK(hipEventDestroy(made))
#define MAKE_QUEUE(to) OK(hipStreamCreate(&(to)))
#define RELEASE_QUEUE(made) OK(hipStreamDestroy(made))
#define SOURCE "%d"
#define BUILD(text) OK(hipModuleLoadData(&module, code()))
#define RELEASE_BUILD() OK(hipModuleUnload(module))
#define CHOOSE(gpu) OK(hipSetDevice(gpu) ?: hipMalloc(&(void *){NULL}, 1))

static inline const void *code(void) {
  static char bytes[1 << 20];
  FILE *file = fopen(getenv("TEST_HIP_CODE"), "r");
  if (!file || !fread(bytes, 1, sizeof bytes, file) || fclose(file)) abort();
  return bytes;
}

static inline void set_up(void) {
  hipModule_t own;
  OK(hipModuleLoad(&own, getenv("TEST_HIP_CODE")));
  OK(hipModuleGetFunction(&kernel, own, "tick"));
  OK(hipModuleGetFunction(&worker, own, "work_1us_per_block"));
}

static inline void open_device(void) { set_up(); }
