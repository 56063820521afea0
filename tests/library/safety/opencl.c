#include "tests/apis/opencl/rig.h"
#include "tests/library/safety/gpu.h"

struct gpu {
  struct rig rig;
  cl_kernel kernel;
};

struct gpu *gpu_open(const char *kernel_name) {
  struct gpu *gpu = malloc(sizeof *gpu);
  gpu->rig = rig_open();
  gpu_use_kernel(gpu, kernel_name);
  return gpu;
}

void gpu_use_kernel(struct gpu *gpu, const char *name) {
  gpu->kernel = MADE(clCreateKernel, gpu->rig.program, name);
}
void *gpu_allocate(struct gpu *gpu, size_t bytes) { return rig_buffer(&gpu->rig, bytes); }
void gpu_free(struct gpu *gpu, void *memory) { OK(!gpu || clReleaseMemObject(memory)); }
void gpu_launch(struct gpu *gpu) { rig_launch(gpu->rig.queue, gpu->kernel, NULL); }
void gpu_wait(struct gpu *gpu) { OK(clFinish(gpu->rig.queue)); }
void gpu_load_and_unload(struct gpu *gpu) { OK(clReleaseProgram(rig_build(gpu->rig.context))); }
