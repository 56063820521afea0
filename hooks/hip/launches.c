// The calls that launch a kernel.
#include "hooks/hip/kernels.h"
#include "hooks/hip/streams.h"
#include "preload/record/choices.h"

struct launch {
  const void *handle;
  bool is_function; // see hip_kernel_work
  struct launch_shape shape;
  struct hip_gpu *gpu;
  struct work *work; // NULL until the runtime has accepted the handle
  struct stream_command command;
};

static void launch_begin(struct launch *launch, struct call *call, void *stream) {
  launch->gpu = hip_gpu_of(call, stream);
  struct work *known = *hip_kernel_slot(call->thread, launch->gpu, launch->handle);
  launch->work = known ? work_with_shape(call->thread, known, &launch->shape) : NULL;
  stream_command_begin_at(&launch->command, &hip_streams, call, hip_stream(call, stream),
                          launch->work, 0);
}

static int launch_end(struct launch *launch, struct call *call, int status) {
  if (!hip_command_end(&launch->command, status)) return status;
  if (UNLIKELY(!launch->work)) {
    device_chosen(call, launch->gpu->device);
    launch->work = hip_kernel_work(call->thread, launch->gpu, launch->handle, launch->is_function,
                                   &launch->shape);
  }
  stream_command_submitted(&launch->command, launch_record(call, launch->work));
  return status;
}

// Makes the real call, `forward`, as one command of the stream.
#define LAUNCH(kernel, is_module_function, launch_shape, stream, forward)                          \
  ({                                                                                               \
    struct launch launch;                                                                          \
    launch.handle = kernel;                                                                        \
    launch.is_function = is_module_function;                                                       \
    launch.shape = launch_shape;                                                                   \
    launch_begin(&launch, call, stream);                                                           \
    launch_end(&launch, call, forward);                                                            \
  })

#define SHAPE ((struct launch_shape){{x, y, z}, {block_x, block_y, block_z}})

// For the calls that give the grid in threads.
static struct launch_shape in_blocks(struct launch_shape shape) {
  for (int i = 0; i < 3; i++)
    if (shape.block[i]) shape.grid[i] = (shape.grid[i] + shape.block[i] - 1ULL) / shape.block[i];
  return shape;
}

HOT_PATH int on_hipLaunchKernel(struct call *call, const void *stub, struct dim3 grid,
                                struct dim3 block, void **arguments, size_t shared, void *stream) {
  return LAUNCH(stub, false, hip_shape(grid, block), stream,
                forward_hipLaunchKernel(call, stub, grid, block, arguments, shared, stream));
}

int on_hipExtLaunchKernel(struct call *call, const void *stub, struct dim3 grid, struct dim3 block,
                          void **arguments, size_t shared, void *stream, void *start, void *stop,
                          int flags) {
  return LAUNCH(stub, false, hip_shape(grid, block), stream,
                forward_hipExtLaunchKernel(call, stub, grid, block, arguments, shared, stream,
                                           start, stop, flags));
}

int on_hipLaunchKernelExC(struct call *call, const struct hip_launch_config *config,
                          const void *stub, void **arguments) {
  if (!config) return forward_hipLaunchKernelExC(call, config, stub, arguments);
  return LAUNCH(stub, false, hip_shape(config->grid, config->block), config->stream,
                forward_hipLaunchKernelExC(call, config, stub, arguments));
}

int on_hipDrvLaunchKernelEx(struct call *call, const struct hip_launch_config *config,
                            void *function, void **arguments, void **extra) {
  if (!config) return forward_hipDrvLaunchKernelEx(call, config, function, arguments, extra);
  return LAUNCH(function, true, hip_shape(config->grid, config->block), config->stream,
                forward_hipDrvLaunchKernelEx(call, config, function, arguments, extra));
}

HOT_PATH int on_hipModuleLaunchKernel(struct call *call, void *function, unsigned x, unsigned y,
                                      unsigned z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared, void *stream,
                                      void **arguments, void **extra) {
  return LAUNCH(function, true, SHAPE, stream,
                forward_hipModuleLaunchKernel(call, function, x, y, z, block_x, block_y, block_z,
                                              shared, stream, arguments, extra));
}

int on_hipModuleLaunchCooperativeKernel(struct call *call, void *function, unsigned x, unsigned y,
                                        unsigned z, unsigned block_x, unsigned block_y,
                                        unsigned block_z, unsigned shared, void *stream,
                                        void **arguments) {
  return LAUNCH(function, true, SHAPE, stream,
                forward_hipModuleLaunchCooperativeKernel(call, function, x, y, z, block_x, block_y,
                                                         block_z, shared, stream, arguments));
}

HOT_PATH int on_hipExtModuleLaunchKernel(struct call *call, void *function, unsigned x, unsigned y,
                                         unsigned z, unsigned block_x, unsigned block_y,
                                         unsigned block_z, size_t shared, void *stream,
                                         void **arguments, void **extra, void *start, void *stop,
                                         unsigned flags) {
  return LAUNCH(function, true, in_blocks(SHAPE), stream,
                forward_hipExtModuleLaunchKernel(call, function, x, y, z, block_x, block_y, block_z,
                                                 shared, stream, arguments, extra, start, stop,
                                                 flags));
}

int on_hipHccModuleLaunchKernel(struct call *call, void *function, unsigned x, unsigned y,
                                unsigned z, unsigned block_x, unsigned block_y, unsigned block_z,
                                size_t shared, void *stream, void **arguments, void **extra,
                                void *start, void *stop) {
  return LAUNCH(function, true, in_blocks(SHAPE), stream,
                forward_hipHccModuleLaunchKernel(call, function, x, y, z, block_x, block_y, block_z,
                                                 shared, stream, arguments, extra, start, stop));
}

// What hipLaunchByPtr will launch with.
static PER_THREAD struct hip_launch_config configured;

int on_hipConfigureCall(struct call *call, struct dim3 grid, struct dim3 block, size_t shared,
                        void *stream) {
  configured = (struct hip_launch_config){grid, block, shared, stream};
  return forward_hipConfigureCall(call, grid, block, shared, stream);
}

int on_hipLaunchByPtr(struct call *call, const void *stub) {
  return LAUNCH(stub, false, hip_shape(configured.grid, configured.block), configured.stream,
                forward_hipLaunchByPtr(call, stub));
}

// After the real call, for each launch of a list.
static void listed_launch_record(struct call *call, const void *handle, bool is_function,
                                 struct launch_shape shape, void *stream) {
  struct launch launch = {
      handle, is_function,
      shape,  hip_gpu_of(call, stream),
      NULL,   stream_command_untimed(&hip_streams, call, hip_stream(call, stream))};
  launch_end(&launch, call, 0);
  call->ticks = 0; // the rest of the list must not take the call's time again
}

int on_hipLaunchCooperativeKernelMultiDevice(struct call *call, const struct hip_launch *list,
                                             int count, unsigned flags) {
  int status = forward_hipLaunchCooperativeKernelMultiDevice(call, list, count, flags);
  for (int i = 0; !status && i < count; i++)
    listed_launch_record(call, list[i].function, false, hip_shape(list[i].grid, list[i].block),
                         list[i].stream);
  return status;
}

int on_hipModuleLaunchCooperativeKernelMultiDevice(struct call *call,
                                                   const struct hip_function_launch *list,
                                                   unsigned count, unsigned flags) {
  int status = forward_hipModuleLaunchCooperativeKernelMultiDevice(call, list, count, flags);
  for (unsigned i = 0; !status && i < count; i++)
    listed_launch_record(call, list[i].function, true, hip_shape(list[i].grid, list[i].block),
                         list[i].stream);
  return status;
}
