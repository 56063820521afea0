#include "hooks/opencl/kernels.h"

#include <stdlib.h>

#include "hooks/common/kernel_rows.h"
#include "hooks/opencl/programs.h"

// It is made at a handle's first launch, and serves the next kernel at that address.
struct kernel {
  struct object object;
  struct kernel_rows rows;
};

static PER_PROCESS struct registry kernels;
PER_THREAD bool opencl_name_is_probe;

SLOW_PATH static struct work *look_up_work(struct thread *thread, struct device *device,
                                           cl_kernel handle) {
  size_t size = 0;
  DRIVER(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
  char *name = calloc(size + 1, 1);
  bool named = name && !DRIVER(clGetKernelInfo)(handle, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
  uint64_t program = program_hash(INFO(cl_program, clGetKernelInfo, handle, CL_KERNEL_PROGRAM));
  struct work *work = work_of_program_kernel(&opencl_api, device, named ? name : NULL, program);
  free(name);
  struct kernel *kernel = registry_add(&kernels, handle, sizeof *kernel);
  return kernel ? kernel_row_keep(&kernel->rows, thread, device, work) : work;
}

struct work *opencl_kernel_known(struct thread *thread, const struct opencl_queue *queue,
                                 cl_kernel handle) {
  struct kernel *kernel = registry_find(&kernels, thread, handle);
  return LIKELY(kernel) ? kernel_row(&kernel->rows, thread, queue ? queue->device : NULL) : NULL;
}

struct work *opencl_kernel_work(struct thread *thread, const struct opencl_queue *queue,
                                cl_kernel handle) {
  return opencl_kernel_known(thread, queue, handle)
             ?: look_up_work(thread, queue ? queue->device : NULL, handle);
}

static cl_kernel created(const struct call *call, cl_kernel handle) {
  struct kernel *earlier = registry_find(&kernels, call->thread, handle);
  if (earlier) earlier->rows.first = NULL;
  object_made(call, OBJECT_KERNEL, handle);
  return handle;
}

cl_kernel on_clCreateKernel(struct call *call, cl_program program, const char *name,
                            cl_int *status) {
  // pyopencl looks up each attribute of a program as a kernel, Python's private ones too.
  opencl_name_is_probe = name && *name == '_';
  return created(call, forward_clCreateKernel(call, program, name, status));
}

cl_kernel on_clCloneKernel(struct call *call, cl_kernel original, cl_int *status) {
  return created(call, forward_clCloneKernel(call, original, status));
}

cl_int on_clCreateKernelsInProgram(struct call *call, cl_program program, cl_uint room,
                                   cl_kernel *handles, cl_uint *count) {
  cl_uint own_count = 0;
  if (handles && !count) count = &own_count;
  cl_int status = forward_clCreateKernelsInProgram(call, program, room, handles, count);
  for (cl_uint i = 0; !status && handles && i < room && i < *count; i++) created(call, handles[i]);
  return status;
}
