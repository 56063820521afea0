// Kernel launches.

#include "hooks/opencl/command.h"
#include "hooks/opencl/kernels.h"

static uint32_t saturated(size_t value) { return value < UINT32_MAX ? value : UINT32_MAX; }

struct extent {
  uint32_t grid, block;
};

// The arguments have not been checked yet.
static inline struct extent extent_of(cl_uint axis, cl_uint dimensions, const size_t *global,
                                      const size_t *local) {
  if (axis >= dimensions) return (struct extent){1, local != NULL};
  uint32_t items = global ? saturated(global[axis]) : 0, block = local ? saturated(local[axis]) : 0;
  return (struct extent){block ? items / block + (items % block != 0) : items, block};
}

// With no loop, the shape stays in registers; reading it back from memory stalled each launch.
static inline struct launch_shape shape_of(cl_uint dimensions, const size_t *global,
                                           const size_t *local) {
  struct extent x = extent_of(0, dimensions, global, local),
                y = extent_of(1, dimensions, global, local),
                z = extent_of(2, dimensions, global, local);
  return (struct launch_shape){{x.grid, y.grid, z.grid}, {x.block, y.block, z.block}};
}

// Its work, if that can be had before the driver has accepted the handles.
static inline struct work *known_work(const struct command *command, cl_kernel kernel,
                                      const struct launch_shape *shape) {
  struct thread *thread = command->call->thread;
  struct work *work = opencl_kernel_known(thread, command->queue, kernel);
  return LIKELY(work && command->queue) ? work_with_shape(thread, work, shape) : NULL;
}

static inline void launched(struct command *command, struct work *work, cl_kernel kernel,
                            const struct launch_shape *shape) {
  struct thread *thread = command->call->thread;
  if (UNLIKELY(!work))
    work = work_with_shape(thread, opencl_kernel_work(thread, command->queue, kernel), shape);
  command_await(command, launch_record(command->call, work));
}

HOT_PATH cl_int on_clEnqueueNDRangeKernel(struct call *call, cl_command_queue queue,
                                          cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global,
                                          const size_t *local, EVENT_PARAMETERS) {
  struct command command = COMMAND_ON(queue);
  struct launch_shape shape = shape_of(dimensions <= 3 ? dimensions : 0, global, local);
  struct work *work = known_work(&command, kernel, &shape);
  command_choose_timing(&command, work, 0);
  cl_int status = forward_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global,
                                                 local, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, work, kernel, &shape);
  return status;
}

cl_int on_clEnqueueTask(struct call *call, cl_command_queue queue, cl_kernel kernel,
                        EVENT_PARAMETERS) {
  static const struct launch_shape shape = {{1, 1, 1}, {1, 1, 1}};
  struct command command = COMMAND_ON(queue);
  struct work *work = known_work(&command, kernel, &shape);
  command_choose_timing(&command, work, 0);
  cl_int status = forward_clEnqueueTask(call, queue, kernel, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, work, kernel, &shape);
  return status;
}

cl_int on_clEnqueueNativeKernel(struct call *call, cl_command_queue queue, void (*function)(void *),
                                void *arguments, size_t size, cl_uint count, const cl_mem *buffers,
                                const void **places, EVENT_PARAMETERS) {
  struct command command = COMMAND_ON(queue);
  command_choose_timing(&command, NULL, 0);
  cl_int status = forward_clEnqueueNativeKernel(call, queue, function, arguments, size, count,
                                                buffers, places, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct work *work =
      work_of_kernel(&opencl_api, command.queue ? command.queue->device : NULL, "(native kernel)");
  command_await(&command, launch_record(call, work));
  return status;
}
