// Streams, and what is submitted to them.
#include "tests/drivers/cuda/driver.h"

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
  return context ? context->error ?: capture_check_stream(stream) : CUDA_ERROR_INVALID_CONTEXT;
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
  if (!stream_runs(stream)) {
    graph_add_transfer(stream_resolve(stream)->capture, command);
    return false;
  }
  if (command.kernel) {
    tally()->launches[command.kernel_index]++;
  } else {
    tally()->count[command.direction]++;
    tally()->bytes[command.direction] += command.bytes;
  }
  run(stream, command);
  return true;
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

static CUresult stream_check_readable(CUstream stream) {
  if (!stream_captures(stream)) return stream_check(stream) ?: capture_check_unsafe_call();
  capture_spoil(stream_resolve(stream)->capture);
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

CUresult cuStreamSynchronize(CUstream stream) {
  CUresult result = stream_check_readable(stream);
  if (result) return result;
  wait_until(stream_ready_at(stream));
  tally()->count[HOST_WAITS]++;
  return CUDA_SUCCESS;
}

CUresult cuStreamQuery(CUstream stream) {
  CUresult result = stream_check_readable(stream);
  if (result) return result;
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
