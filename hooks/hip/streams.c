// Streams, events, waits, and the commands that are neither kernel nor transfer.
#include "hooks/hip/streams.h"

#include "preload/clock.h"
#include "preload/record/handle_cache.h"
#include "preload/record/objects.h"

enum { CAPTURE_MODE_RELAXED = 2, LEAST_SET_UP_MS = 2 };

static int is_capturing(void *stream, bool *capturing) {
  int state = 0, status = stream == LEGACY_STREAM ? 0 : HIP(hipStreamIsCapturing, stream, &state);
  *capturing = state;
  return status;
}

// Events belong to a device, which thus serves as their context.
static void *context_of(void *stream) {
  struct hip_gpu *gpu = hip_gpu_at(hip_ordinal_of(stream));
  return gpu->device ? gpu : NULL;
}

static uint64_t enter(void) {
  int mode = CAPTURE_MODE_RELAXED;
  HIP(hipThreadExchangeStreamCaptureMode, &mode);
  return mode;
}

// Before ROCm 7, this also takes our "not ready" out of the last error.
static void leave(uint64_t entered) {
  HIP(hipThreadExchangeStreamCaptureMode, &(int){(int)entered});
}

// A plain event also flushes the device's caches, which would slow the next kernel.
static int make_event(void **event) {
  enum { NO_SYSTEM_FENCE = 0x20000000 };
  return HIP(hipEventCreateWithFlags, event, hip_version() < HIP_6 ? 0 : NO_SYSTEM_FENCE);
}

static int event_create(void *context, void **event) {
  int wanted = ((struct hip_gpu *)context)->ordinal, current = hip_ordinal_of(NULL);
  if (current == wanted) return make_event(event);
  int status = HIP(hipSetDevice, wanted) ?: make_event(event);
  HIP(hipSetDevice, current);
  return status;
}

// The runtime sets a stream up for its first command, which can take a good part of a second. If
// our event comes first, that time still belongs to the program's call, and not to its own code.
static int record_ahead_of(struct call *call, void *event, void *stream) {
  call_start(call);
  int status = HIP(hipEventRecord, event, stream);
  uint64_t now = ticks_now();
  if (call->row) __atomic_store_n(&call->thread->record->call, 0, __ATOMIC_RELAXED);
  if (call->row && now > call->start + ticks_in_ms(LEAST_SET_UP_MS)) {
    call->row->ticks += now - call->start;
    call->thread->record->call_ticks += now - call->start;
  }
  return status;
}

static int event_record(void *event, void *stream) {
  if (stream == LEGACY_STREAM) stream = NULL;
  struct call *call = call_context.outermost;
  bool is_ahead = call_api(call) == &hip_api && !call->ticks;
  return is_ahead ? record_ahead_of(call, event, stream) : HIP(hipEventRecord, event, stream);
}

static int event_elapsed(float *milliseconds, void *from, void *to) {
  return HIP(hipEventElapsedTime, milliseconds, from, to);
}

static void event_destroy(void *event) { HIP(hipEventDestroy, event); }

static PER_PROCESS struct stream_state state;

const struct stream_api hip_streams = {
    .api = &hip_api,
    .state = &state,
    .per_thread_stream = PER_THREAD_STREAM,
    .not_ready = HIP_NOT_READY,
    .is_capturing = is_capturing,
    .context_of = context_of,
    .enter = enter,
    .leave = leave,
    .event_create = event_create,
    .event_record = event_record,
    .event_elapsed = event_elapsed,
    .event_destroy = event_destroy,
};

static int made(struct call *call, enum object_kind kind, void **handle, int status) {
  if (!status) object_made(call, kind, *handle);
  return status;
}

int on_hipStreamCreate(struct call *call, void **stream) {
  return made(call, OBJECT_STREAM, stream, forward_hipStreamCreate(call, stream));
}

int on_hipStreamCreateWithFlags(struct call *call, void **stream, unsigned flags) {
  return made(call, OBJECT_STREAM, stream, forward_hipStreamCreateWithFlags(call, stream, flags));
}

// Its twin passes a pointer for `priority`.
int on_hipStreamCreateWithPriority(struct call *call, void **stream, unsigned flags,
                                   uintptr_t priority) {
  return made(call, OBJECT_STREAM, stream,
              forward_hipStreamCreateWithPriority(call, stream, flags, priority));
}

int on_hipStreamDestroy(struct call *call, void *stream) {
  object_released(OBJECT_STREAM, stream);
  handle_cache_invalidate(); // the next stream at this address may be another device's
  int status = forward_hipStreamDestroy(call, stream);
  if (!status) capture_ended(&hip_streams, call, stream);
  return status;
}

int on_hipEventCreate(struct call *call, void **event) {
  return made(call, OBJECT_EVENT, event, forward_hipEventCreate(call, event));
}

int on_hipEventCreateWithFlags(struct call *call, void **event, unsigned flags) {
  return made(call, OBJECT_EVENT, event, forward_hipEventCreateWithFlags(call, event, flags));
}

int on_hipEventDestroy(struct call *call, void *event) {
  object_released(OBJECT_EVENT, event);
  return forward_hipEventDestroy(call, event);
}

static int waited(struct call *call, int status) {
  if (!status) stream_wait_record(&hip_streams, call);
  return status;
}

int on_hipDeviceSynchronize(struct call *call) {
  call_may_block(call, CAUSE_WAITING);
  return waited(call, forward_hipDeviceSynchronize(call));
}

int on_hipStreamSynchronize(struct call *call, void *stream_or_event) {
  call_may_block(call, CAUSE_WAITING);
  return waited(call, forward_hipStreamSynchronize(call, stream_or_event));
}

static int counted(struct call *call, void *stream, enum profile_counter counter, int status) {
  if (!status) stream_counter_record(&hip_streams, call, hip_stream(call, stream), counter);
  return status;
}

static int queued(struct call *call, void *stream, int status) {
  if (!status) stream_operation_record(&hip_streams, call, hip_stream(call, stream));
  return status;
}

int on_hipEventRecord(struct call *call, void *event, void *stream) {
  return counted(call, stream, COUNTER_EVENT_SIGNALS, forward_hipEventRecord(call, event, stream));
}

int on_hipEventRecordWithFlags(struct call *call, void *event, void *stream, unsigned flags) {
  return counted(call, stream, COUNTER_EVENT_SIGNALS,
                 forward_hipEventRecordWithFlags(call, event, stream, flags));
}

int on_hipStreamWaitEvent(struct call *call, void *stream, void *event, unsigned flags) {
  return counted(call, stream, COUNTER_QUEUED_BARRIERS,
                 forward_hipStreamWaitEvent(call, stream, event, flags));
}

int on_hipStreamWaitValue32(struct call *call, void *stream, void *address, uint64_t value,
                            unsigned flags, uint64_t mask) {
  return counted(call, stream, COUNTER_QUEUED_BARRIERS,
                 forward_hipStreamWaitValue32(call, stream, address, value, flags, mask));
}

// Also for the other commands of a stream that take two words and flags.
int on_hipStreamWriteValue32(struct call *call, void *stream, uint64_t first, uint64_t second,
                             unsigned flags) {
  return queued(call, stream, forward_hipStreamWriteValue32(call, stream, first, second, flags));
}

int on_hipWaitExternalSemaphoresAsync(struct call *call, void *semaphores, void *values,
                                      unsigned count, void *stream) {
  return counted(call, stream, COUNTER_QUEUED_BARRIERS,
                 forward_hipWaitExternalSemaphoresAsync(call, semaphores, values, count, stream));
}

int on_hipSignalExternalSemaphoresAsync(struct call *call, void *semaphores, void *values,
                                        unsigned count, void *stream) {
  return queued(call, stream,
                forward_hipSignalExternalSemaphoresAsync(call, semaphores, values, count, stream));
}

int on_hipLaunchHostFunc(struct call *call, void *stream, void *function, void *data) {
  return queued(call, stream, forward_hipLaunchHostFunc(call, stream, function, data));
}

int on_hipStreamAddCallback(struct call *call, void *stream, void *function, void *data,
                            unsigned flags) {
  return queued(call, stream, forward_hipStreamAddCallback(call, stream, function, data, flags));
}

int on_hipStreamBeginCapture(struct call *call, void *stream, int mode) {
  capture_beginning(&hip_streams);
  int status = forward_hipStreamBeginCapture(call, stream, mode);
  capture_begun(&hip_streams, call, hip_stream(call, stream), status);
  return status;
}

int on_hipStreamBeginCaptureToGraph(struct call *call, void *stream, void *graph, void *after,
                                    void *edges, size_t count, int mode) {
  capture_beginning(&hip_streams);
  int status = forward_hipStreamBeginCaptureToGraph(call, stream, graph, after, edges, count, mode);
  capture_begun(&hip_streams, call, hip_stream(call, stream), status);
  return status;
}

int on_hipStreamEndCapture(struct call *call, void *stream, void **graph) {
  int status = forward_hipStreamEndCapture(call, stream, graph);
  if (!status || status == HIP_CAPTURE_INVALIDATED || status == HIP_CAPTURE_UNJOINED)
    capture_ended(&hip_streams, call, hip_stream(call, stream));
  return graph ? made(call, OBJECT_GRAPH, graph, status) : status;
}
