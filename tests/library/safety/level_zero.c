#include "tests/apis/level_zero/rig.h"
#include "tests/library/safety/gpu.h"

struct gpu {
  struct rig rig;
  ze_command_list_handle_t list;
  ze_kernel_handle_t kernel;
  ze_event_handle_t done;
};

struct gpu *gpu_open(const char *kernel_name) {
  struct gpu *gpu = malloc(sizeof *gpu);
  gpu->rig = rig_open();
  gpu->list = rig_immediate(&gpu->rig, 0, ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS);
  gpu->done = rig_event(&gpu->rig, 0);
  gpu_use_kernel(gpu, kernel_name);
  return gpu;
}

void gpu_use_kernel(struct gpu *gpu, const char *name) {
  gpu->kernel = rig_kernel(&gpu->rig, name);
}
void *gpu_allocate(struct gpu *gpu, size_t bytes) { return rig_memory(&gpu->rig, bytes); }
void gpu_free(struct gpu *gpu, void *memory) { OK(zeMemFree(gpu->rig.context, memory)); }
void gpu_launch(struct gpu *gpu) { rig_launch(gpu->list, gpu->kernel, 1, NULL); }
void gpu_wait(struct gpu *gpu) { rig_finish(gpu->list, gpu->done); }
void gpu_load_and_unload(struct gpu *gpu) {
  OK(zeModuleDestroy(rig_module(&gpu->rig, "module", NULL)));
}
