// From a kernel's handle to its work row.
#pragma once

#include "hooks/hip/gpus.h"

static inline struct launch_shape hip_shape(struct dim3 grid, struct dim3 block) {
  return (struct launch_shape){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
}

// The handle is a hipFunction_t, or the host's stub of a kernel that is compiled into the program.
// `is_function` says that it is certainly the former. Only for one that the runtime has accepted.
struct work *hip_kernel_work(struct thread *thread, struct hip_gpu *gpu, const void *handle,
                             bool is_function, const struct launch_shape *shape);
