// The runtime can get a primary context without any call that we see. So a context that cuCtxCreate
// did not make is taken for its device's primary one, and that device stands for it as an owner.
#include "hooks/cuda/contexts.h"

#include <stdlib.h>

#include "hooks/common/handler.h"
#include "hooks/cuda/streams.h"
#include "preload/record/choices.h"
#include "preload/record/handle_cache.h"
#include "preload/record/objects.h"
#include "preload/shared_map.h"

static PER_PROCESS struct shared_map created; // to their numbers of references
static PER_PROCESS atomic_bool any_created;

// By ordinal, as far as we have seen them retained.
static PER_PROCESS CUcontext _Atomic primary_contexts[GPU_LIMIT];
static PER_PROCESS atomic_int primary_references[GPU_LIMIT];

static atomic_bool exit_watched, exiting;

// Returns the number before. A context with none is off the list.
static uintptr_t references_set(CUcontext context, uintptr_t references) {
  return (uintptr_t)shared_map_swap(&created, (uintptr_t)context, (void *)references);
}

static uintptr_t references_of(CUcontext context) {
  return (uintptr_t)shared_map_get(&created, (uintptr_t)context);
}

static bool is_ordinal(CUdevice ordinal) { return ordinal >= 0 && ordinal < GPU_LIMIT; }

static void primary_context_retained(const struct call *call, CUcontext context, CUdevice ordinal) {
  if (!is_ordinal(ordinal)) return;
  primary_contexts[ordinal] = context;
  if (!primary_references[ordinal]++) device_chosen(call, cuda_device(ordinal));
}

static void context_created(const struct call *call, CUcontext context, CUdevice ordinal) {
  context_made_current(context);
  object_made(call, OBJECT_CONTEXT, context);
  device_chosen(call, cuda_device(ordinal));
  any_created = true;
  references_set(context, 1);
}

static void context_attached(CUcontext context) {
  uintptr_t references = references_of(context);
  if (references) references_set(context, references + 1);
}

ON_SUCCESS(cuDeviceGetCount, if (*count) gpu_listed())
ON_SUCCESS(cuDevicePrimaryCtxRetain, primary_context_retained(call, *pctx, dev))
ON_SUCCESS(cuCtxCreate_v2, context_created(call, *pctx, dev))
ON_SUCCESS(cuCtxCreate_v3, context_created(call, *pctx, dev))
ON_SUCCESS(cuCtxCreate_v4, context_created(call, *pctx, dev))
ON_SUCCESS(cuCtxAttach, context_attached(*pctx))

static void note_exit(void) { exiting = true; }

void context_allocation_record(struct call *call, struct memory_key key, uint64_t padding,
                               enum memory_kind kind) {
  // This is later than the runtime registers its own exit handler, so ours runs earlier.
  if (UNLIKELY(!exit_watched) && !atomic_exchange(&exit_watched, true)) atexit(note_exit);
  const struct gpu *gpu = gpu_current(call);
  CUcontext context = any_created ? context_current() : NULL;
  allocation_record(call, &(struct memory){.key = key,
                                           .bytes = call->requested_bytes,
                                           .padding = padding,
                                           .kind = kind,
                                           .device = gpu->device,
                                           .owner = references_of(context) ? (void *)context : gpu,
                                           .unified = kind == MEMORY_SHARED});
}

// Its functions, streams and events end with it, and others may take their addresses. NULL stands
// for a context whose handle we have not seen.
static void context_may_end(struct call *call, CUcontext context, bool surely) {
  call_may_block(call, CAUSE_WAITING);
  timers_before_context_end(&cuda_streams, context, surely);
  cupti_before_context_end();
  handle_cache_invalidate();
}

CUresult on_cuCtxDestroy_v2(struct call *call, CUcontext context) {
  if (context) context_may_end(call, context, true);
  object_released(OBJECT_CONTEXT, context);
  // First, since another thread may get this address before the real call returns.
  uintptr_t references = references_set(context, 0);
  CUresult result = forward_cuCtxDestroy_v2(call, context);
  if (result)
    references_set(context, references);
  else
    allocations_free_owned(&cuda_api, context, call->start);
  return result;
}

// This is how PyCUDA ends a context.
CUresult on_cuCtxDetach(struct call *call, CUcontext context) {
  uintptr_t references = references_of(context);
  if (references <= 1) return on_cuCtxDestroy_v2(call, context);
  CUresult result = forward_cuCtxDetach(call, context);
  if (!result) references_set(context, references - 1);
  return result;
}

static void primary_context_ended(const struct call *call, CUdevice ordinal) {
  const struct gpu *gpu = is_ordinal(ordinal) ? gpus[ordinal] : NULL;
  if (gpu) allocations_free_owned(&cuda_api, gpu, call->start);
}

CUresult on_cuDevicePrimaryCtxReset_v2(struct call *call, CUdevice ordinal) {
  if (is_ordinal(ordinal)) context_may_end(call, primary_contexts[ordinal], true);
  CUresult result = forward_cuDevicePrimaryCtxReset_v2(call, ordinal);
  if (!result) primary_context_ended(call, ordinal);
  return result;
}

static void primary_context_released(const struct call *call, CUdevice ordinal) {
  // The runtime lets go of its context at exit. Counting that as a free would hide every leak.
  if (exiting) return;
  unsigned flags;
  int active;
  if (DRIVER(cuDevicePrimaryCtxGetState, ordinal, &flags, &active))
    active = primary_references[ordinal] > 0;
  if (!active) primary_context_ended(call, ordinal);
}

CUresult on_cuDevicePrimaryCtxRelease_v2(struct call *call, CUdevice ordinal) {
  if (is_ordinal(ordinal) && primary_references[ordinal] <= 1)
    context_may_end(call, primary_contexts[ordinal], primary_references[ordinal] == 1);
  CUresult result = forward_cuDevicePrimaryCtxRelease_v2(call, ordinal);
  if (result || !is_ordinal(ordinal)) return result;
  primary_references[ordinal]--;
  primary_context_released(call, ordinal);
  return result;
}

// A green context holds a reference to its device's primary one.
CUresult on_cuGreenCtxDestroy(struct call *call, CUgreenCtx context) {
  context_may_end(call, NULL, false);
  CUresult result = forward_cuGreenCtxDestroy(call, context);
  for (int ordinal = 0; !result && ordinal < GPU_LIMIT; ordinal++)
    if (gpus[ordinal]) primary_context_released(call, ordinal);
  return result;
}
