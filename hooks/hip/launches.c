// The calls that launch a kernel.
#include "hooks/hip/kernels.h"
#include "hooks/hip/streams.h"
#include "preload/record/handle_cache.h"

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
  struct work *known = *handle_cache_slot(call->thread, launch->handle, launch->gpu);
  launch->work = known ? work_with_shape(call->thread, known, &launch->shape) : NULL;
  launch->command =
      stream_command_begin(&hip_streams, call, hip_stream(call, stream), launch->work, 0);
}

static int launch_end(struct launch *launch, struct call *call, int status) {
  if (!hip_command_end(&launch->command, status)) return status;
  struct work *work = launch->work
                          ?: hip_kernel_work(call->thread, launch->gpu, launch->handle,
                                             launch->is_function, &launch->shape);
  stream_command_submitted(&launch->command, launch_record(call, work));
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

int on_hipModuleLaunchKernel(struct call *call, void *function, unsigned x, unsigned y, unsigned z,
                             unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                             void *stream, void **arguments, void **extra) {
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

int on_hipExtModuleLaunchKernel(struct call *call, void *function, unsigned x, unsigned y,
                                unsigned z, unsigned block_x, unsigned block_y, unsigned block_z,
                                size_t shared, void *stream, void **arguments, void **extra,
                                void *start, void *stop, unsigned flags) {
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

int on_hipLaunchCooperativeKernelMultiDevice(struct call *call, const struct hip_launch *launches,
                                             int count, unsigned flags) {
  int status = forward_hipLaunchCooperativeKernelMultiDevice(call, launches, count, flags);
  for (int i = 0; !status && i < count; i++, call->ticks = 0) {
    const struct hip_launch *each = &launches[i];
    struct launch launch = {
        each->function,
        false,
        hip_shape(each->grid, each->block),
        hip_gpu_of(call, each->stream),
        NULL,
        stream_command_untimed(&hip_streams, call, hip_stream(call, each->stream))};
    launch_end(&launch, call, status);
  }
  return status;
}
