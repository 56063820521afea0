// Contexts, as owners of the memory that their end frees.
#pragma once

#include "hooks/cuda/gpus.h"

void primary_context_retained(const struct call *call, CUcontext context, CUdevice ordinal);
void context_created(const struct call *call, CUcontext context, CUdevice ordinal);
void context_attached(CUcontext context);

// Records the call's requested bytes. The current context gives them their device and their owner.
void context_allocation_record(struct call *call, struct memory_key key, uint64_t padding,
                               enum memory_kind kind);
