// From a kernel's handle to its work row.
#pragma once

#include "hooks/hip/gpus.h"
#include "preload/record/handle_cache.h"
#include "preload/route/linker.h"

static inline struct launch_shape hip_shape(struct dim3 grid, struct dim3 block) {
  return (struct launch_shape){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}};
}

// Where hip_kernel_work keeps a kernel's row. After a dlclose, a stub's address may be another's.
static inline void **hip_kernel_slot(struct thread *thread, const struct hip_gpu *gpu,
                                     const void *handle) {
  return handle_cache_slot(thread, handle, (void *)((uintptr_t)gpu ^ linker_close_count() << 48));
}

// `program` is a hash of the module's code, or 0 if that is unknown or the module has ended.
void hip_module_set_program(const void *module, uint64_t program);

// The handle is a hipFunction_t, or the host's stub of a kernel that is compiled into the program.
// `is_function` says that it is certainly the former. Only for one that the runtime has accepted.
struct work *hip_kernel_work(struct thread *thread, struct hip_gpu *gpu, const void *handle,
                             bool is_function, const struct launch_shape *shape);
