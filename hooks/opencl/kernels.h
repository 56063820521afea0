// Kernels, and their rows in the profile.
#pragma once

#include "hooks/opencl/queues.h"

struct work *opencl_kernel_work(struct thread *thread, const struct queue *queue, cl_kernel handle);
