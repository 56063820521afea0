#include "hooks/cuda/streams.h"

#include "hooks/cuda/cupti/expected.h"

static int is_capturing(void *stream, bool *capturing) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  CUresult result = stream == CU_STREAM_LEGACY ? 0 : DRIVER(cuStreamIsCapturing, stream, &status);
  *capturing = status != CU_STREAM_CAPTURE_STATUS_NONE;
  return result;
}

static void *context_of(void *stream) {
  CUcontext context;
  bool is_default = stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD;
  return is_default || DRIVER(cuStreamGetCtx, stream, &context) ? context_current() : context;
}

static uint64_t context_id(void *context) {
  unsigned long long id;
  return DRIVER(cuCtxGetId, context, &id) ? 0 : id + 1;
}

// In any other mode, asking about an event would spoil a capture, even another thread's.
static uint64_t relax_capture_mode(void) {
  CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_RELAXED;
  DRIVER(cuThreadExchangeStreamCaptureMode, &mode);
  return mode;
}

static void restore_capture_mode(uint64_t earlier) {
  DRIVER(cuThreadExchangeStreamCaptureMode, &(CUstreamCaptureMode){earlier});
}

static int event_create(void *context, void **event) {
  bool is_other = context != context_current();
  CUresult result = is_other ? DRIVER(cuCtxPushCurrent_v2, context) : CUDA_SUCCESS;
  if (result) return result;
  result = DRIVER(cuEventCreate, (CUevent *)event, CU_EVENT_DEFAULT);
  if (is_other) DRIVER(cuCtxPopCurrent_v2, &(CUcontext){NULL});
  return result;
}

static int event_record(void *event, void *stream) { return DRIVER(cuEventRecord, event, stream); }

static int event_elapsed(float *milliseconds, void *from, void *to) {
  return DRIVER(cuEventElapsedTime, milliseconds, from, to);
}

static void event_destroy(void *event) { DRIVER(cuEventDestroy_v2, event); }

const struct stream_api cuda_streams = {
    .api = &cuda_api,
    .state = &cuda_stream_state,
    .per_thread_stream = CU_STREAM_PER_THREAD,
    .not_ready = CUDA_ERROR_NOT_READY,
    .is_capturing = is_capturing,
    .context_of = context_of,
    .context_id = context_id,
    .enter = relax_capture_mode,
    .leave = restore_capture_mode,
    .event_create = event_create,
    .event_record = event_record,
    .event_elapsed = event_elapsed,
    .event_destroy = event_destroy,
    .expect = expected_add,
};

size_t streams_collect(void) {
  cupti_collect();
  return timers_collect(&cuda_streams);
}
