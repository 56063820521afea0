// What a copy or a fill is, from its call's arguments.
#pragma once

#include "hooks/hip/streams.h"

// A NULL end is a device's variable, which calls name by its symbol.
struct stream_transfer hip_copy(bool asynchronous, const void *to, const void *from, size_t bytes,
                                int kind);
// The same for bytes that are not one run.
struct stream_transfer hip_copy_of_rows(bool asynchronous, const void *to, const void *from,
                                        size_t bytes, int kind);
struct stream_transfer hip_copy_3d(bool asynchronous, const struct hip_copy_3d *copy);

static inline struct stream_transfer hip_fill(const void *to, size_t bytes) {
  return (struct stream_transfer){WORK_FILL,
                                  {.bytes = bytes, .written.key = address_key((uintptr_t)to)}};
}
