// A few operations that every API has, so that one scenario serves all three.
#pragma once

#include <stddef.h>

// A queue and a kernel, for one thread.
struct gpu;

struct gpu *gpu_open(const char *kernel_name);
void gpu_use_kernel(struct gpu *gpu, const char *name);
void *gpu_allocate(struct gpu *gpu, size_t bytes);
void gpu_free(struct gpu *gpu, void *memory);
void gpu_launch(struct gpu *gpu);
void gpu_wait(struct gpu *gpu);
void gpu_load_and_unload(struct gpu *gpu); // a module or program
