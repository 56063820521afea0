// Stream capture, with the refusals that NVIDIA's guide lists. A refusal spoils the capture.
#include <pthread.h>

#include "tests/drivers/cuda/driver.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUgraph _Atomic open_captures;
static __thread CUstreamCaptureMode thread_mode;

bool stream_captures(CUstream stream) {
  return stream_resolve(stream)->capture && stream_resolve(stream)->capture->capturing;
}

void capture_spoil(CUgraph graph) {
  graph->invalidated = true;
  tally()->count[SPOILED_CAPTURES]++;
}

static bool spoil_each(bool (*applies)(CUgraph)) {
  if (!open_captures) return false;
  bool any = false;
  pthread_mutex_lock(&lock);
  for (CUgraph each = open_captures; each; each = each->next_open)
    if (applies(each)) capture_spoil(each), any = true;
  pthread_mutex_unlock(&lock);
  return any;
}

static bool restricts_this_thread(CUgraph graph) {
  if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return false;
  if (graph->thread == &thread_mode) return graph->mode != CU_STREAM_CAPTURE_MODE_RELAXED;
  return thread_mode == CU_STREAM_CAPTURE_MODE_GLOBAL && graph->mode == thread_mode;
}

CUresult capture_check_unsafe_call(void) {
  return spoil_each(restricts_this_thread) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

static bool is_in_this_context(CUgraph graph) { return graph->context == context_current(); }

CUresult capture_check_context_wait(void) {
  return spoil_each(is_in_this_context) ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : CUDA_SUCCESS;
}

static bool blocks_the_legacy_stream(CUgraph graph) {
  return graph->on_blocking_stream && is_in_this_context(graph);
}

CUresult capture_check_stream(CUstream stream) {
  if (stream_resolve(stream)->is_legacy && spoil_each(blocks_the_legacy_stream))
    return CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  bool spoiled = stream_captures(stream) && stream_resolve(stream)->capture->invalidated;
  return spoiled ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode earlier = thread_mode;
  thread_mode = *mode;
  *mode = earlier;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  if (stream_resolve(stream)->is_legacy) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream_captures(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  CUgraph graph = malloc(sizeof *graph);
  pthread_mutex_lock(&lock);
  *graph = (struct CUgraph_st){.capturing = true,
                               .on_blocking_stream = !stream_resolve(stream)->non_blocking,
                               .mode = mode,
                               .thread = &thread_mode,
                               .context = stream_context(stream),
                               .next_open = open_captures};
  open_captures = stream_resolve(stream)->capture = graph;
  pthread_mutex_unlock(&lock);
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  if (!stream_captures(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  CUgraph ended = stream_resolve(stream)->capture;
  pthread_mutex_lock(&lock);
  if (open_captures == ended) open_captures = ended->next_open;
  for (CUgraph each = open_captures; each; each = each->next_open)
    if (each->next_open == ended) each->next_open = ended->next_open;
  ended->capturing = false;
  pthread_mutex_unlock(&lock);
  *graph = ended->invalidated ? NULL : ended;
  return *graph ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  tally()->count[QUERIES]++;
  *status = !stream_captures(stream)                       ? CU_STREAM_CAPTURE_STATUS_NONE
            : stream_resolve(stream)->capture->invalidated ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                                           : CU_STREAM_CAPTURE_STATUS_ACTIVE;
  return CUDA_SUCCESS;
}
