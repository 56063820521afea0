#include "tests/apis/cuda/check.h"
#include "tests/library/safety/gpu.h"

struct gpu {
  CUstream stream;
  CUfunction kernel;
};

struct gpu *gpu_open(const char *kernel_name) {
  struct gpu *gpu = malloc(sizeof *gpu);
  use_device(0);
  OK(cuStreamCreate(&gpu->stream, 0));
  gpu_use_kernel(gpu, kernel_name);
  return gpu;
}

void *gpu_allocate(struct gpu *gpu, size_t bytes) {
  CUdeviceptr memory = 0;
  OK(!gpu || cuMemAlloc(&memory, bytes));
  return (void *)memory;
}

void gpu_use_kernel(struct gpu *gpu, const char *name) { gpu->kernel = load_kernel(name); }
void gpu_free(struct gpu *gpu, void *memory) { OK(!gpu || cuMemFree((CUdeviceptr)memory)); }
void gpu_launch(struct gpu *gpu) { launch(gpu->kernel, gpu->stream); }
void gpu_wait(struct gpu *gpu) { OK(cuStreamSynchronize(gpu->stream)); }

void gpu_load_and_unload(struct gpu *gpu) {
  CUmodule module;
  OK(!gpu || cuModuleLoadData(&module, "module") || cuModuleUnload(module));
}
