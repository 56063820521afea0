// Counts a transfer as a command of its stream.
#pragma once

#include "hooks/hip/copies.h"

// Makes the real call, `forward`, and gives its status.
#define TRANSFER(stream, description, forward)                                                     \
  ({                                                                                               \
    struct stream_transfer described = description;                                                \
    struct stream_command command =                                                                \
        stream_transfer_begin(&hip_streams, call, hip_stream(call, stream), &described.transfer);  \
    hip_transfer_end(&command, &described, forward);                                               \
  })

int hip_transfer_end(struct stream_command *command, struct stream_transfer *described, int status);

// After the real call, for each transfer of a batch.
void hip_batched_transfer_record(struct call *call, void *stream, struct stream_transfer described);
