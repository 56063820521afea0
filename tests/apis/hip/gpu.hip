// HIP's side of the scenarios in library/safety. It has one kernel, whatever name is asked for.
#include "check.h"

extern "C" {
#include "../../library/safety/gpu.h"

__global__ void bump() {}

struct gpu {
  hipStream_t stream;
};

struct gpu *gpu_open(const char *) {
  struct gpu *gpu = new struct gpu;
  OK(hipStreamCreate(&gpu->stream));
  return gpu;
}

void *gpu_allocate(struct gpu *, size_t bytes) {
  void *memory;
  OK(hipMalloc(&memory, bytes));
  return memory;
}

void gpu_use_kernel(struct gpu *, const char *) {}
void gpu_free(struct gpu *, void *memory) { OK(hipFree(memory)); }
void gpu_launch(struct gpu *gpu) { bump<<<1, 64, 0, gpu->stream>>>(); }
void gpu_wait(struct gpu *gpu) { OK(hipStreamSynchronize(gpu->stream)); }
void gpu_load_and_unload(struct gpu *) { abort(); }
}
