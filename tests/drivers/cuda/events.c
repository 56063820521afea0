// Events. One is done once its stream has reached the place where it was recorded.
#include "tests/drivers/cuda/driver.h"

struct CUevent_st {
  CUcontext context;
  unsigned generation; // of the context
  unsigned flags;
  CUgraph capture;
  uint64_t done_at; // 0 until it is recorded
};

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  static _Atomic int made;
  CUcontext context = context_current();
  if (!context) return CUDA_ERROR_INVALID_CONTEXT;
  if (context->error) return context->error;
  if (made++ >= SETTING("TEST_CUDA_EVENT_LIMIT", INT_MAX)) return CUDA_ERROR_OUT_OF_MEMORY;
  *event = malloc(sizeof **event);
  **event = (struct CUevent_st){context, context->generation, .flags = flags};
  tally()->count[EVENTS_MADE]++;
  return CUDA_SUCCESS;
}

// NVIDIA's driver may crash on an event whose context has ended.
static CUresult event_check(CUevent event) {
  if (!event) return CUDA_ERROR_INVALID_HANDLE;
  if (event->generation == event->context->generation) return event->context->error;
  tally()->count[WRONG_HANDLES]++;
  return CUDA_ERROR_CONTEXT_IS_DESTROYED;
}

static CUresult event_check_readable(CUevent event) {
  CUresult result = event_check(event) ?: capture_check_unsafe_call();
  if (result || !event->capture || !event->capture->capturing) return result;
  capture_spoil(event->capture);
  return CUDA_ERROR_CAPTURED_EVENT;
}

CUresult cuEventDestroy_v2(CUevent event) {
  CUresult result = event_check(event);
  free(event);
  return result;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  CUresult result = event_check(event) ?: stream_check(stream);
  if (result) return result;
  if (event->context != stream_context(stream)) return CUDA_ERROR_INVALID_HANDLE;
  take_time(SETTING("TEST_CUDA_EVENT_NS", 0));
  event->capture = stream_captures(stream) ? stream_resolve(stream)->capture : NULL;
  if (!stream_runs(stream)) return CUDA_SUCCESS;
  uint64_t now = time_now(), ready_at = stream_ready_at(stream);
  event->done_at = ready_at > now ? ready_at : now;
  tally()->count[EVENT_SIGNALS]++;
  return CUDA_SUCCESS;
}

CUresult cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags) {
  return cuEventRecord(event, stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  CUresult result = event_check(event) ?: stream_check(stream);
  if (result) return result;
  bool may_join = !stream_resolve(stream)->is_legacy;
  if (may_join && event->capture && event->capture->capturing)
    stream_resolve(stream)->capture = event->capture;
  if (!stream_runs(stream)) return CUDA_SUCCESS;
  if (event->context->ready_at) stream_hold_until(stream, event->done_at);
  tally()->count[QUEUED_WAITS]++;
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  CUresult result = event_check_readable(event);
  return result ? result : time_now() < event->done_at ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  CUresult result = event_check_readable(event);
  if (result) return result;
  wait_until(event->done_at);
  tally()->count[HOST_WAITS]++;
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  CUresult result = cuEventQuery(start) ?: cuEventQuery(end);
  if (result) return result;
  if (!start->done_at || !end->done_at || start->context != end->context ||
      (start->flags | end->flags) & CU_EVENT_DISABLE_TIMING)
    return CUDA_ERROR_INVALID_HANDLE;
  *milliseconds = (float)((double)(int64_t)(end->done_at - start->done_at) / 1e6);
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end) {
  return cuEventElapsedTime(milliseconds, start, end);
}
