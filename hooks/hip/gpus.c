#include "hooks/hip/gpus.h"

#include <stdlib.h>

#include "devices/describe.h"
#include "hooks/hip/streams.h"
#include "preload/record/choices.h"
#include "preload/record/handle_cache.h"

enum { GPU_LIMIT = 64 };

static PER_PROCESS struct hip_gpu gpus[GPU_LIMIT], unknown_gpu;
static PER_PROCESS atomic_bool is_described[GPU_LIMIT];
static PER_PROCESS struct hip_gpu *_Atomic only_gpu; // if the process has no other

PER_THREAD int hip_known_device;

static void *look_up(const char *symbol) { return library_symbol(&hip_library, symbol); }

int hip_version(void) {
  static atomic_int known;
  int version;
  if (!known && !HIP(hipRuntimeGetVersion, &version)) known = version;
  return known;
}

static long setting(const char *variable) { return strtol(getenv(variable) ?: "", NULL, 10); }

static bool launches_block(void) {
  enum { WAITS_AFTER = 2 };
  return (setting("AMD_SERIALIZE_KERNEL") | setting("AMD_SERIALIZE_COPY")) & WAITS_AFTER ||
         setting("HIP_LAUNCH_BLOCKING");
}

static void describe(void *data) {
  static PER_PROCESS struct lock lock;
  int ordinal = *(int *)data, count = 0;
  if (HIP(hipGetDeviceCount, &count) || ordinal >= count) return;
  struct device_description description;
  hip_describe_device(look_up, ordinal, &description);
  struct device *device = device_add(&hip_api, ordinal, &description);
  host_gpus_record(&hip_api, count, NULL);
  hip_streams.state->launches_block = launches_block();
  lock_take(&lock);
  if (!is_described[ordinal]) gpus[ordinal] = (struct hip_gpu){ordinal, .device = device};
  is_described[ordinal] = true;
  lock_drop(&lock);
  if (count == 1) only_gpu = gpus;
}

struct hip_gpu *hip_gpu_at(int ordinal) {
  if (ordinal < 0 || ordinal >= GPU_LIMIT) return &unknown_gpu;
  if (UNLIKELY(!is_described[ordinal])) with_stack_room(describe, &ordinal);
  return is_described[ordinal] ? &gpus[ordinal] : &unknown_gpu;
}

static bool is_default(const void *stream) {
  return !stream || stream == LEGACY_STREAM || stream == PER_THREAD_STREAM;
}

int hip_ordinal_of(void *stream) {
  static int (*_Atomic device_of)(void *);
  int ordinal = 0;
  if (only_gpu) return 0;
  if (is_default(stream)) return HIP(hipGetDevice, &ordinal) ? -1 : ordinal;
  if (!device_of) device_of = look_up("hipGetStreamDeviceId");
  return device_of ? device_of(stream) : hip_ordinal_of(NULL);
}

struct hip_gpu *hip_gpu_of(const struct call *call, void *stream) {
  struct hip_gpu *gpu = only_gpu;
  if (gpu) return gpu;
  if (is_default(stream)) {
    if (UNLIKELY(!hip_known_device)) hip_known_device = hip_ordinal_of(NULL) + 1;
    return hip_gpu_at(hip_known_device - 1);
  }
  gpu = *handle_cache_slot(call->thread, stream, gpus);
  if (LIKELY(gpu)) return gpu;
  gpu = hip_gpu_at(hip_ordinal_of(stream));
  if (gpu->device) *handle_cache_slot(call->thread, stream, gpus) = gpu;
  return gpu;
}

int on_hipGetDeviceCount(struct call *call, int *count) {
  int status = forward_hipGetDeviceCount(call, count);
  if (!status && *count) gpu_listed();
  return status;
}

int on_hipDeviceReset(struct call *call) {
  struct hip_gpu *gpu = hip_gpu_of(call, NULL);
  timers_before_context_end(&hip_streams, gpu, true);
  int status = forward_hipDeviceReset(call);
  if (!status) allocations_free_owned(&hip_api, gpu, call->start);
  handle_cache_invalidate();
  return status;
}
