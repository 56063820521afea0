// Streams and events.
#include "tests/drivers/pytorch/cudart/runtime.h"

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
  return IN_CONTEXT(cuStreamCreate, stream, flags);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
  return IN_CONTEXT(cuStreamCreateWithPriority, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return IN_CONTEXT(cuStreamDestroy, stream); }

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return IN_CONTEXT(cuStreamSynchronize, stream);
}

cudaError_t cudaStreamQuery(cudaStream_t stream) { return IN_CONTEXT(cuStreamQuery, stream); }

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return IN_CONTEXT(cuStreamWaitEvent, stream, event, flags);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, enum cudaStreamCaptureStatus *status) {
  return IN_CONTEXT(cuStreamIsCapturing, stream, (CUstreamCaptureStatus *)status);
}

#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **nodes, const cudaGraphEdgeData **edges,
                                     size_t *count) {
  return cudaStreamIsCapturing(stream, status);
}
#endif

cudaError_t cudaThreadExchangeStreamCaptureMode(enum cudaStreamCaptureMode *mode) {
  return DRIVER(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *)mode);
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
  return IN_CONTEXT(cuEventCreate, event, flags);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) { return IN_CONTEXT(cuEventDestroy, event); }

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return IN_CONTEXT(cuEventRecord, event, stream);
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags) {
  return IN_CONTEXT(cuEventRecordWithFlags, event, stream, flags);
}

cudaError_t cudaEventQuery(cudaEvent_t event) { return IN_CONTEXT(cuEventQuery, event); }

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return IN_CONTEXT(cuEventSynchronize, event);
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end) {
  return IN_CONTEXT(cuEventElapsedTime, ms, start, end);
}
