// Contexts, as owners of the memory that their end frees.
#pragma once

#include "hooks/cuda/gpus.h"

// Records the call's requested bytes. The current context gives them their device and their owner.
void context_allocation_record(struct call *call, struct memory_key key, uint64_t padding,
                               enum memory_kind kind);
