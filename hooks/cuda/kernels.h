// Kernels: their names and their launches.
#pragma once

#include "hooks/cuda/streams.h"

// `handle` may be a CUkernel, and must be one that the driver has accepted.
struct work *kernel_work(struct thread *thread, struct gpu *gpu, CUfunction handle,
                         const struct launch_shape *shape);
