#include "hooks/cuda/gpus.h"

#include <stdlib.h>

#include "devices/describe.h"
#include "hooks/cuda/clocks.h"
#include "preload/record/choices.h"
#include "preload/record/handle_cache.h"

PER_PROCESS struct gpu *_Atomic gpus[GPU_LIMIT];
PER_PROCESS struct gpu *_Atomic only_gpu;
static PER_PROCESS struct gpu unknown_gpu;

static PER_THREAD CUcontext last_made_current;

CUcontext context_current(void) {
  CUcontext context = NULL;
  return DRIVER(cuCtxGetCurrent, &context) == CUDA_ERROR_NOT_SUPPORTED ? last_made_current
                                                                       : context;
}

void context_made_current(CUcontext context) { last_made_current = context; }

static void *look_up(const char *symbol) { return library_symbol(&cuda_driver_library, symbol); }

// A driver that works but cannot count its devices is taken to have one.
int gpu_count(void) {
  int count = 0;
  CUresult result = DRIVER(cuDeviceGetCount, &count);
  return result ? result == CUDA_ERROR_NOT_SUPPORTED : count;
}

SLOW_PATH static struct gpu *gpu_add(int ordinal) {
  int count = gpu_count();
  if (ordinal >= count) return &unknown_gpu;
  struct device_description description;
  cuda_describe_device(look_up, ordinal, &description);
  struct device *device = device_add(&cuda_api, ordinal, &description);
  struct gpu *gpu = device ? calloc(1, sizeof *gpu) : NULL, *earlier = NULL;
  if (!gpu) return &unknown_gpu;
  gpu->device = device;
  if (!atomic_compare_exchange_strong(&gpus[ordinal], &earlier, gpu)) {
    free(gpu);
    return earlier;
  }
  if (count == 1) atomic_store_explicit(&only_gpu, gpu, memory_order_release);
  clocks_watch(device, description.uuid);
  host_gpus_record(&cuda_api, count, NULL);
  return gpu;
}

struct gpu *gpu_at(int ordinal) {
  if (ordinal < 0 || ordinal >= GPU_LIMIT) return &unknown_gpu;
  struct gpu *gpu = atomic_load_explicit(&gpus[ordinal], memory_order_acquire);
  if (LIKELY(gpu)) return gpu;
  struct call_context outer = own_work_begin();
  gpu = gpu_add(ordinal);
  call_context_restore(outer);
  return gpu;
}

struct device *cuda_device(int ordinal) {
  return gpu_at(ordinal)->device;
}

// Before CUDA 13, only the current context can be asked for its device.
struct gpu *gpu_of_context(CUcontext context) {
  if (gpu_count() == 1) return gpu_at(0);
  bool is_other = context != context_current();
  if (is_other && DRIVER(cuCtxPushCurrent_v2, context)) return &unknown_gpu;
  CUdevice ordinal;
  if (DRIVER(cuCtxGetDevice, &ordinal)) ordinal = CU_DEVICE_INVALID;
  if (is_other) DRIVER(cuCtxPopCurrent_v2, &context);
  return gpu_at(ordinal);
}

struct gpu *gpu_of_stream_among_several(struct thread *thread, CUstream stream) {
  bool is_default = !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  CUcontext context = is_default ? context_current() : NULL;
  if (is_default && !context) return gpu_of_context(NULL); // nothing to remember it by
  void **known = handle_cache_slot(thread, is_default ? (void *)context : stream, gpus);
  if (LIKELY(*known)) return *known;
  if (!is_default && DRIVER(cuStreamGetCtx, stream, &context)) context = context_current();
  return *known = gpu_of_context(context);
}

void stream_ending(void) {
  if (!atomic_load_explicit(&only_gpu, memory_order_relaxed)) handle_cache_invalidate();
}
