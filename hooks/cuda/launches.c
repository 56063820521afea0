// The calls that launch a kernel.
#include "hooks/common/handler.h"
#include "hooks/cuda/kernels.h"
#include "preload/record/gaps.h"
#include "preload/record/handle_cache.h"

struct launch {
  CUfunction handle;
  struct launch_shape shape;
  struct gpu *gpu;
  struct work *work; // NULL until the driver has accepted the handle
  struct stream_command command;
};

INLINED void launch_look_up(struct launch *launch, struct call *call, CUstream stream) {
  cupti_start();
  launch->gpu = gpu_of_stream(call, stream);
  struct work *known = *handle_cache_slot(call->thread, launch->handle, launch->gpu);
  launch->work = known ? work_with_shape(call->thread, known, &launch->shape) : NULL;
}

INLINED void launch_begin(struct launch *launch, struct call *call, CUstream stream) {
  launch_look_up(launch, call, stream);
  stream_command_begin_at(&launch->command, &cuda_streams, call, stream_of(call, stream),
                          launch->work, 0);
}

OUT_OF_LINE static void dependent_launch_begin(struct launch *launch, struct call *call,
                                               CUstream stream) {
  launch_look_up(launch, call, stream);
  bool left_out;
  launch->command =
      stream_dependent_begin(&cuda_streams, call, stream_of(call, stream), launch->work, &left_out);
  if (left_out)
    GAP_RECORD_ONCE("cuda_dependent_launch",
                    "some programmatic dependent launches are not timed, since an event would hold "
                    "them back; GPUTRACE_DEVICE_TIME=exact times them");
}

INLINED CUresult launch_end(struct launch *launch, struct call *call, CUresult result) {
  if (!stream_command_end(&launch->command, result)) return result;
  struct work *work =
      launch->work ?: kernel_work(call->thread, launch->gpu, launch->handle, &launch->shape);
  stream_command_submitted(&launch->command, launch_record(call, work));
  return result;
}

static void record_untimed(struct call *call, CUstream stream, CUfunction handle,
                           struct launch_shape shape) {
  struct launch launch = {handle, shape, gpu_of_stream(call, stream), NULL,
                          stream_command_untimed(&cuda_streams, call, stream_of(call, stream))};
  launch_end(&launch, call, CUDA_SUCCESS);
}

static void untimed_launch_record(struct call *call, CUstream stream, CUfunction handle) {
  record_untimed(call, stream, handle, (struct launch_shape){0});
}

#define SHAPE_IN(launch)                                                                           \
  ((struct launch_shape){{(launch)->gridDimX, (launch)->gridDimY, (launch)->gridDimZ},             \
                         {(launch)->blockDimX, (launch)->blockDimY, (launch)->blockDimZ}})

static void launch_list_record(struct call *call, const CUDA_LAUNCH_PARAMS *launches,
                               unsigned count) {
  for (unsigned i = 0; i < count; i++, call->ticks = 0)
    record_untimed(call, launches[i].hStream, launches[i].function, SHAPE_IN(&launches[i]));
}

// Deprecated launches, which events do not time.
ON_SUCCESS(cuLaunch, untimed_launch_record(call, NULL, f))
ON_SUCCESS(cuLaunchGrid, untimed_launch_record(call, NULL, f))
ON_SUCCESS(cuLaunchGridAsync, untimed_launch_record(call, hStream, f))
ON_SUCCESS(cuLaunchCooperativeKernelMultiDevice,
           launch_list_record(call, launchParamsList, numDevices))

HOT_PATH CUresult on_cuLaunchKernel(struct call *call, CUfunction handle, unsigned x, unsigned y,
                                    unsigned z, unsigned block_x, unsigned block_y,
                                    unsigned block_z, unsigned shared, CUstream stream,
                                    void **arguments, void **extra) {
  struct launch launch;
  launch.handle = handle;
  launch.shape = (struct launch_shape){{x, y, z}, {block_x, block_y, block_z}};
  launch_begin(&launch, call, stream);
  return launch_end(&launch, call,
                    forward_cuLaunchKernel(call, handle, x, y, z, block_x, block_y, block_z, shared,
                                           stream, arguments, extra));
}

CUresult on_cuLaunchCooperativeKernel(struct call *call, CUfunction handle, unsigned x, unsigned y,
                                      unsigned z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared, CUstream stream,
                                      void **arguments) {
  struct launch launch = {handle, .shape = {{x, y, z}, {block_x, block_y, block_z}}};
  launch_begin(&launch, call, stream);
  return launch_end(&launch, call,
                    forward_cuLaunchCooperativeKernel(call, handle, x, y, z, block_x, block_y,
                                                      block_z, shared, stream, arguments));
}

static bool is_dependent_launch(const CUlaunchConfig *config) {
  for (unsigned i = 0; config->attrs && i < config->numAttrs; i++)
    if (config->attrs[i].id == CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
        config->attrs[i].value.programmaticStreamSerializationAllowed)
      return true;
  return false;
}

HOT_PATH CUresult on_cuLaunchKernelEx(struct call *call, const CUlaunchConfig *config,
                                      CUfunction handle, void **arguments, void **extra) {
  if (UNLIKELY(!config)) return forward_cuLaunchKernelEx(call, config, handle, arguments, extra);
  struct launch launch;
  launch.handle = handle;
  launch.shape = SHAPE_IN(config);
  if (is_dependent_launch(config))
    dependent_launch_begin(&launch, call, config->hStream);
  else
    launch_begin(&launch, call, config->hStream);
  return launch_end(&launch, call,
                    forward_cuLaunchKernelEx(call, config, handle, arguments, extra));
}
