// Kernels: their names and their launches.
#pragma once

#include "hooks/cuda/streams.h"

// What look-ups give out. `owner` is the module or library.
void function_found(struct call *call, CUfunction function, const void *owner, const char *name);
void kernel_found(struct call *call, CUkernel kernel, const void *owner, const char *name);
void function_of_kernel_found(struct call *call, CUfunction function, CUkernel kernel);
void kernels_listed(CUlibrary library, const CUkernel *kernels, unsigned count);
void function_loaded(struct call *call, CUfunction function);

// `handle` may be a CUkernel, and must be one that the driver has accepted.
struct work *kernel_work(struct thread *thread, struct gpu *gpu, CUfunction handle,
                         const struct launch_shape *shape);

// After the real call, for a launch that events do not time.
void untimed_launch_record(struct call *call, CUstream stream, CUfunction handle);
void launch_list_record(struct call *call, const CUDA_LAUNCH_PARAMS *launches, unsigned count);
