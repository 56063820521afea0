// Kernel launches.

#include "hooks/opencl/command.h"
#include "hooks/opencl/kernels.h"

static uint32_t saturated(size_t value) { return value < UINT32_MAX ? value : UINT32_MAX; }

// The sizes of a launch. The driver has not checked them yet.
struct sizes {
  cl_uint dimensions;
  const size_t *global, *local;
};

static inline uint64_t key_of(struct sizes sizes) {
  uint64_t key = !sizes.local;
  for (cl_uint axis = 0; sizes.global && axis < sizes.dimensions; axis++)
    key = hash_pair(key + sizes.global[axis], sizes.local ? sizes.local[axis] : 0);
  return key;
}

SLOW_PATH static struct work *add_work(struct thread *thread, const struct opencl_queue *queue,
                                       cl_kernel kernel, cl_uint dimensions, const size_t *global,
                                       const size_t *local) {
  struct launch_shape shape;
  for (cl_uint axis = 0; axis < 3; axis++) {
    bool is_used = axis < dimensions;
    uint32_t items = !is_used ? 1 : global ? saturated(global[axis]) : 0;
    uint32_t block = !local ? 0 : is_used ? saturated(local[axis]) : 1;
    shape.grid[axis] = block ? items / block + (items % block != 0) : items;
    shape.block[axis] = block;
  }
  return work_add_shape_key(thread, opencl_kernel_work(thread, queue, kernel),
                            key_of((struct sizes){dimensions, global, local}), &shape);
}

// Its work, if that can be had before the driver has accepted the handles.
static inline struct work *known_work(const struct opencl_command *command, cl_kernel kernel,
                                      struct sizes sizes) {
  struct thread *thread = command->call->thread;
  struct work *work = opencl_kernel_known(thread, command->queue, kernel);
  return LIKELY(work && command->queue) ? work_with_shape_key(thread, work, key_of(sizes)) : NULL;
}

static inline void launched(struct opencl_command *command, struct work *work, cl_kernel kernel,
                            struct sizes sizes) {
  if (UNLIKELY(!work))
    work = add_work(command->call->thread, command->queue, kernel, sizes.dimensions, sizes.global,
                    sizes.local);
  command_await(command, launch_record(command->call, work));
}

HOT_PATH cl_int on_clEnqueueNDRangeKernel(struct call *call, cl_command_queue queue,
                                          cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global,
                                          const size_t *local, EVENT_PARAMETERS) {
  struct opencl_command command = COMMAND_ON(queue);
  struct sizes sizes = {dimensions <= 3 ? dimensions : 0, global, local};
  struct work *work = known_work(&command, kernel, sizes);
  command_choose_timing(&command, work, 0);
  cl_int status = forward_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global,
                                                 local, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, work, kernel, sizes);
  return status;
}

cl_int on_clEnqueueTask(struct call *call, cl_command_queue queue, cl_kernel kernel,
                        EVENT_PARAMETERS) {
  static const size_t one = 1;
  struct opencl_command command = COMMAND_ON(queue);
  struct sizes sizes = {1, &one, &one};
  struct work *work = known_work(&command, kernel, sizes);
  command_choose_timing(&command, work, 0);
  cl_int status = forward_clEnqueueTask(call, queue, kernel, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, work, kernel, sizes);
  return status;
}

cl_int on_clEnqueueNativeKernel(struct call *call, cl_command_queue queue, void (*function)(void *),
                                void *arguments, size_t size, cl_uint count, const cl_mem *buffers,
                                const void **places, EVENT_PARAMETERS) {
  struct opencl_command command = COMMAND_ON(queue);
  command_choose_timing(&command, NULL, 0);
  cl_int status = forward_clEnqueueNativeKernel(call, queue, function, arguments, size, count,
                                                buffers, places, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct work *work =
      work_of_kernel(&opencl_api, command.queue ? command.queue->device : NULL, "(native kernel)");
  command_await(&command, launch_record(call, work));
  return status;
}
