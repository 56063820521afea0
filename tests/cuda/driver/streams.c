// Streams, capture and graphs. What a graph holds is observed and timed, but not counted.
#include "tests/cuda/driver/driver.h"

static __thread struct CUstream_st legacy_stream = {.is_legacy = true}, own_stream;

CUstream stream_resolve(CUstream stream) {
  if (stream == CU_STREAM_PER_THREAD) return &own_stream;
  return !stream || stream == CU_STREAM_LEGACY ? &legacy_stream : stream;
}

CUcontext stream_context(CUstream stream) {
  return stream_resolve(stream)->context ? stream_resolve(stream)->context : context_current();
}

CUresult stream_check(CUstream stream) {
  CUcontext context = stream_context(stream);
  return context ? context->error : CUDA_ERROR_INVALID_CONTEXT;
}

bool stream_captures(CUstream stream) {
  return stream_resolve(stream)->capture && stream_resolve(stream)->capture->capturing;
}

bool stream_runs(CUstream stream) {
  if (stream_captures(stream)) return false;
  tally()->count[QUEUE_OPERATIONS]++;
  return true;
}

static void (*observer)(const struct test_cuda_command *);

void test_cuda_observe(void (*function)(const struct test_cuda_command *)) { observer = function; }

static void run(CUstream stream, struct test_cuda_command command) {
  if (command.ns) timeline_run(stream, &command, command.kernel ? command.kernel_index : NO_KERNEL);
  if (!observer) return;
  command.device = stream_context(stream)->device;
  command.stream = stream_resolve(stream)->number;
  observer(&command);
}

bool stream_submit(CUstream stream, struct test_cuda_command command) {
  if (stream_runs(stream)) {
    run(stream, command);
    return true;
  }
  CUgraph graph = stream_resolve(stream)->capture;
  graph->commands = reallocarray(graph->commands, graph->count + 1, sizeof command);
  command.from_graph = true;
  graph->commands[graph->count++] = command;
  return false;
}

static CUresult queue(CUstream stream, enum count what) {
  if (stream_runs(stream)) tally()->count[what]++;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  if (!context_current()) return CUDA_ERROR_INVALID_CONTEXT;
  static _Atomic int streams_made;
  *stream = malloc(sizeof **stream);
  **stream = (struct CUstream_st){.context = context_current(),
                                  .number = ++streams_made,
                                  .non_blocking = flags & CU_STREAM_NON_BLOCKING};
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority) {
  return cuStreamCreate(stream, flags);
}

CUresult cuStreamGetFlags(CUstream stream, unsigned *flags) {
  *flags = stream_resolve(stream)->non_blocking ? CU_STREAM_NON_BLOCKING : CU_STREAM_DEFAULT;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  free(stream);
  return CUDA_SUCCESS;
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context) {
  tally()->count[QUERIES]++;
  return (*context = stream_context(stream)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuStreamSynchronize(CUstream stream) {
  if (stream_captures(stream)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream_check(stream)) return stream_check(stream);
  wait_until(stream_ready_at(stream));
  tally()->count[HOST_WAITS]++;
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  if (stream_check(stream)) return stream_check(stream);
  return time_now() < stream_ready_at(stream) ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuStreamWaitValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                unsigned flags) {
  return queue(stream, QUEUED_WAITS);
}

CUresult cuStreamWriteValue32_v2(CUstream stream, CUdeviceptr address, cuuint32_t value,
                                 unsigned flags) {
  stream_runs(stream);
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data) {
  if (!stream_runs(stream)) return CUDA_SUCCESS;
  wait_until(stream_ready_at(stream));
  function(data);
  return CUDA_SUCCESS;
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  *graph = calloc(1, sizeof **graph);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode) {
  if (stream_resolve(stream) == &legacy_stream) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  if (stream_captures(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  cuGraphCreate(&stream_resolve(stream)->capture, 0);
  stream_resolve(stream)->capture->capturing = true;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  if (!stream_captures(stream)) return CUDA_ERROR_ILLEGAL_STATE;
  *graph = stream_resolve(stream)->capture;
  (*graph)->capturing = false;
  return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  tally()->count[QUERIES]++;
  *status =
      stream_captures(stream) ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  static __thread CUstreamCaptureMode own;
  CUstreamCaptureMode earlier = own;
  own = *mode;
  *mode = earlier;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph,
                                     unsigned long long flags) {
  *runnable = (CUgraphExec)graph;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  CUgraph graph = (CUgraph)runnable;
  for (size_t i = 0; i < graph->count; i++) run(stream, graph->commands[i]);
  return queue(stream, GRAPH_LAUNCHES);
}

// Streams and events may still point at a graph, so none is ever freed.
CUresult cuGraphDestroy(CUgraph graph) { return CUDA_SUCCESS; }
CUresult cuGraphExecDestroy(CUgraphExec graph) { return CUDA_SUCCESS; }
