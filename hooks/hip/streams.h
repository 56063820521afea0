// HIP's streams, as hooks/common/streams.h needs them.
#pragma once

#include "hooks/common/streams.h"
#include "hooks/hip/gpus.h"

extern const struct stream_api hip_streams;

// Stream 0 is the per-thread stream to an _spt function, and the legacy one to the rest.
static inline void *hip_stream(const struct call *call, void *stream) {
  if (stream && stream != LEGACY_STREAM) return stream;
  return call->function->flags & HIP_PER_THREAD_STREAM ? PER_THREAD_STREAM : LEGACY_STREAM;
}

// In place of stream_command_end, which may ask the runtime about a capture even after a failure.
static inline bool hip_command_end(struct stream_command *command, int status) {
  if (UNLIKELY(command->timer) && command->call->function->flags & HIP_MAY_RUN_IN_CALL)
    command->runs_in_call = true;
  if (LIKELY(!status)) return stream_command_end(command, status);
  if (command->timer) timer_discard(command->timer);
  return false;
}
