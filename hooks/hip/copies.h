// What a copy or a fill is, from its call's arguments.
#pragma once

#include "hooks/hip/streams.h"

// One end of a copy, as the call states it.
struct copy_end {
  struct memory_key key; // an address or an array; 0 for a device's variable, named by its symbol
  bool stated_on_host;
};

static inline struct copy_end in_array(const void *array) {
  return (struct copy_end){.key = handle_key(array)};
}

static inline struct copy_end to_address(const void *address, int kind) {
  return (struct copy_end){address_key((uintptr_t)address),
                           kind == HOST_TO_HOST || kind == DEVICE_TO_HOST};
}

static inline struct copy_end from_address(const void *address, int kind) {
  return (struct copy_end){address_key((uintptr_t)address),
                           kind == HOST_TO_HOST || kind == HOST_TO_DEVICE};
}

// Of bytes that need not be one run.
struct stream_transfer hip_shaped_copy(bool asynchronous, struct copy_end to, struct copy_end from,
                                       size_t bytes);
// Of one run. A NULL end is a device's variable.
struct stream_transfer hip_copy(bool asynchronous, const void *to, const void *from, size_t bytes,
                                int kind);

// These take NULL for a copy of nothing.
struct stream_transfer hip_copy_3d(bool asynchronous, const struct hip_copy_3d *copy);
struct stream_transfer hip_peer_copy_3d(bool asynchronous, const struct hip_peer_copy_3d *copy);
struct stream_transfer hip_batched_copy_3d(const struct hip_batched_copy_3d *copy);
struct stream_transfer hip_driver_copy_2d(bool asynchronous, const struct hip_driver_copy_2d *copy);
struct stream_transfer hip_driver_copy_3d(bool asynchronous, const void *copy);

struct stream_transfer hip_fill(bool asynchronous, const void *to, size_t bytes);
