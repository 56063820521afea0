// Kernel launches.

#include "hooks/opencl/command.h"
#include "hooks/opencl/kernels.h"

static inline void launched(struct command *command, cl_kernel kernel) {
  struct work *work = opencl_kernel_work(command->call->thread, command->queue, kernel);
  command_await(command, launch_record(command->call, work));
}

HOT_PATH cl_int on_clEnqueueNDRangeKernel(struct call *call, cl_command_queue queue,
                                          cl_kernel kernel, cl_uint dimensions,
                                          const size_t *offset, const size_t *global,
                                          const size_t *local, EVENT_PARAMETERS) {
  struct command command = COMMAND_ON(queue);
  cl_int status = forward_clEnqueueNDRangeKernel(call, queue, kernel, dimensions, offset, global,
                                                 local, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, kernel);
  return status;
}

cl_int on_clEnqueueTask(struct call *call, cl_command_queue queue, cl_kernel kernel,
                        EVENT_PARAMETERS) {
  struct command command = COMMAND_ON(queue);
  cl_int status = forward_clEnqueueTask(call, queue, kernel, EVENT_ARGUMENTS(command));
  if (command_succeeded(&command, status)) launched(&command, kernel);
  return status;
}

cl_int on_clEnqueueNativeKernel(struct call *call, cl_command_queue queue, void (*function)(void *),
                                void *arguments, size_t size, cl_uint count, const cl_mem *buffers,
                                const void **places, EVENT_PARAMETERS) {
  struct command command = COMMAND_ON(queue);
  cl_int status = forward_clEnqueueNativeKernel(call, queue, function, arguments, size, count,
                                                buffers, places, EVENT_ARGUMENTS(command));
  if (!command_succeeded(&command, status)) return status;
  struct work *work =
      work_of_kernel(&opencl_api, command.queue ? command.queue->device : NULL, "(native kernel)");
  command_await(&command, launch_record(call, work));
  return status;
}
