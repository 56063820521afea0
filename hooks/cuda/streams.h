// CUDA's streams, as hooks/common/streams.h needs them.
#pragma once

#include "hooks/common/streams.h"
#include "hooks/cuda/gpus.h"

extern const struct stream_api cuda_streams;

// Stream 0 is the per-thread stream to a _ptsz or _ptds function, and the legacy one to the rest.
static inline CUstream stream_of(const struct call *call, CUstream stream) {
  if (stream) return stream;
  return call->function->flags & FUNCTION_PER_THREAD_STREAM ? CU_STREAM_PER_THREAD
                                                            : CU_STREAM_LEGACY;
}

// Counts a queue operation. False if it was captured instead.
static inline bool operation_record(const struct call *call, CUstream stream) {
  return stream_operation_record(&cuda_streams, call, stream_of(call, stream));
}

// Counts a queue operation that `counter` counts as well.
static inline void queued_record(const struct call *call, CUstream stream,
                                 enum profile_counter counter) {
  stream_counter_record(&cuda_streams, call, stream_of(call, stream), counter);
}

// For struct api.
size_t streams_collect(void);
