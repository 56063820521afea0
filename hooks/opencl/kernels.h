// Kernels, and their rows in the profile.
#pragma once

#include "hooks/opencl/queues.h"

struct work *opencl_kernel_work(struct thread *thread, const struct opencl_queue *queue,
                                cl_kernel handle);

// The same without asking the driver, for a handle that may be invalid. NULL if it is not known.
struct work *opencl_kernel_known(struct thread *thread, const struct opencl_queue *queue,
                                 cl_kernel handle);

// The thread's latest clCreateKernel only wanted to know whether there is such a kernel.
extern PER_THREAD bool opencl_name_is_probe;
