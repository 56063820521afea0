// Waits, captures, and the commands of a stream that are neither launches nor transfers.
#include "hooks/common/handler.h"
#include "hooks/cuda/streams.h"
#include "preload/record/objects.h"

#define ON_WAIT(symbol)                                                                            \
  ON(symbol) {                                                                                     \
    call_may_block(call, CAUSE_WAITING);                                                           \
    CUresult result = FORWARD_UNCHANGED(symbol);                                                   \
    if (result) return result;                                                                     \
    stream_wait_record(&cuda_streams, call);                                                       \
    cupti_after_wait();                                                                            \
    return result;                                                                                 \
  }

ON_WAIT(cuCtxSynchronize)
ON_WAIT(cuCtxSynchronize_v2)
ON_WAIT(cuStreamSynchronize)
ON_WAIT(cuEventSynchronize)

#define ON_SIGNAL(symbol, stream)                                                                  \
  ON_SUCCESS(symbol, queued_record(call, stream, COUNTER_EVENT_SIGNALS))

ON_SIGNAL(cuEventRecord, hStream)
ON_SIGNAL(cuEventRecordWithFlags, hStream)
ON_SIGNAL(cuCtxRecordEvent, NULL)
ON_SIGNAL(cuGreenCtxRecordEvent, NULL)

#define ON_BARRIER(symbol, stream)                                                                 \
  ON_SUCCESS(symbol, queued_record(call, stream, COUNTER_QUEUED_BARRIERS))

ON_BARRIER(cuStreamWaitEvent, hStream)
ON_BARRIER(cuCtxWaitEvent, NULL)
ON_BARRIER(cuGreenCtxWaitEvent, NULL)
ON_BARRIER(cuStreamWaitValue32_v2, stream)
ON_BARRIER(cuStreamWaitValue64_v2, stream)
ON_BARRIER(cuWaitExternalSemaphoresAsync, stream)

#define ON_OPERATION(symbol, stream) ON_SUCCESS(symbol, operation_record(call, stream))

ON_OPERATION(cuLaunchHostFunc, hStream)
ON_OPERATION(cuLaunchHostFunc_v2, hStream)
ON_OPERATION(cuStreamAddCallback, hStream)
ON_OPERATION(cuStreamWriteValue32_v2, stream)
ON_OPERATION(cuStreamWriteValue64_v2, stream)
ON_OPERATION(cuStreamBatchMemOp_v2, stream)
ON_OPERATION(cuStreamAttachMemAsync, hStream)
ON_OPERATION(cuSignalExternalSemaphoresAsync, stream)
ON_OPERATION(cuMemMapArrayAsync, hStream)
ON_OPERATION(cuMemDiscardBatchAsync, hStream)
ON_OPERATION(cuMemBatchDecompressAsync, stream)

#define ON_CAPTURE(symbol)                                                                         \
  ON(symbol) {                                                                                     \
    capture_beginning(&cuda_streams);                                                              \
    CUresult result = FORWARD_UNCHANGED(symbol);                                                   \
    capture_begun(&cuda_streams, call, stream_of(call, hStream), result);                          \
    return result;                                                                                 \
  }

ON_CAPTURE(cuStreamBeginCapture)
ON_CAPTURE(cuStreamBeginCapture_v2)
ON_CAPTURE(cuStreamBeginCaptureToGraph)
ON_CAPTURE(cuStreamBeginRecaptureToGraph)

CUresult on_cuStreamEndCapture(struct call *call, CUstream stream, CUgraph *graph) {
  CUresult result = forward_cuStreamEndCapture(call, stream, graph);
  if (!result || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED ||
      result == CUDA_ERROR_STREAM_CAPTURE_UNJOINED)
    capture_ended(&cuda_streams, call, stream_of(call, stream));
  if (!result && graph) object_made(call, OBJECT_GRAPH, *graph);
  return result;
}
