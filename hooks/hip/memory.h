// What the kinds of memory share.
#pragma once

#include "hooks/hip/gpus.h"

// Of call->requested_bytes, on the current device. A request for none succeeds, and is left out.
void hip_allocation_record(struct call *call, struct memory_key key, enum memory_kind kind,
                           uint64_t padding);

// Sets the kind and the device from the runtime's answer. False if it knows no such memory, which
// is then the host's and pageable.
bool hip_pointer_ask(const void *address, struct memory *found);

static inline unsigned hip_element_bytes(const struct hip_channels *channels) {
  return (channels->bits[0] + channels->bits[1] + channels->bits[2] + channels->bits[3]) / 8;
}
