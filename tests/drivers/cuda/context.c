// Contexts, and each thread's stack of them.
#include "tests/drivers/cuda/driver.h"

enum { STACK_LIMIT = 64, CONTEXT_LIMIT = 1024 };

// The first are the primary ones. An ended context's place goes to the next.
static struct CUctx_st contexts[CONTEXT_LIMIT];
static __thread CUcontext stack[STACK_LIMIT + 1];
static __thread int depth;

CUcontext context_current(void) {
  return stack[depth] && stack[depth]->active ? stack[depth] : NULL;
}

static void context_end(CUcontext context) {
  blocks_free_owned(context);
  context->generation++;
  context->error = CUDA_SUCCESS;
  __atomic_store_n(&context->active, false, __ATOMIC_RELEASE);
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  if (!context || depth == STACK_LIMIT) return CUDA_ERROR_INVALID_CONTEXT;
  stack[++depth] = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context) {
  if (!depth) return CUDA_ERROR_INVALID_CONTEXT;
  if (context) *context = stack[depth];
  depth--;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  if (depth) depth--;
  return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
  tally()->count[QUERIES]++;
  *context = stack[depth];
  return device_check(0);
}

CUresult cuCtxGetDevice(CUdevice *device) {
  tally()->count[QUERIES]++;
  if (!context_current()) return CUDA_ERROR_INVALID_CONTEXT;
  *device = stack[depth]->device;
  return CUDA_SUCCESS;
}

// A primary context keeps its handle through a reset, but not this.
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  if (!context->active) return CUDA_ERROR_CONTEXT_IS_DESTROYED;
  *id = (unsigned long long)context->generation * CONTEXT_LIMIT + (context - contexts) + 1;
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
  if (device_check(device)) return device_check(device);
  for (CUcontext each = contexts + DEVICE_LIMIT; each < contexts + CONTEXT_LIMIT; each++) {
    if (__atomic_exchange_n(&each->active, true, __ATOMIC_ACQUIRE)) continue;
    each->device = device;
    each->references = 1;
    return cuCtxPushCurrent_v2(*context = each);
  }
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuCtxCreate_v3(CUcontext *context, CUexecAffinityParam *affinities, int count,
                        unsigned flags, CUdevice device) {
  return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxCreate_v4(CUcontext *context, CUctxCreateParams *parameters, unsigned flags,
                        CUdevice device) {
  return cuCtxCreate_v2(context, flags, device);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  if (!context || context < contexts + DEVICE_LIMIT || !context->active)
    return CUDA_ERROR_INVALID_CONTEXT;
  if (stack[depth] == context) depth--;
  context_end(context);
  return CUDA_SUCCESS;
}

CUresult cuCtxAttach(CUcontext *context, unsigned flags) {
  if (!(*context = context_current())) return CUDA_ERROR_INVALID_CONTEXT;
  (*context)->references++;
  return CUDA_SUCCESS;
}

CUresult cuCtxDetach(CUcontext context) {
  if (!context || context != context_current()) return CUDA_ERROR_INVALID_CONTEXT;
  return --context->references ? CUDA_SUCCESS : cuCtxDestroy_v2(context);
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
  if (device_check(device)) return device_check(device);
  *context = &contexts[device];
  contexts[device].device = device;
  contexts[device].active = true;
  __atomic_add_fetch(&contexts[device].references, 1, __ATOMIC_ACQ_REL);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  if (device_check(device)) return device_check(device);
  if (!contexts[device].references) return CUDA_ERROR_INVALID_CONTEXT;
  if (!__atomic_sub_fetch(&contexts[device].references, 1, __ATOMIC_ACQ_REL))
    context_end(&contexts[device]);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset_v2(CUdevice device) {
  if (!device_check(device)) context_end(&contexts[device]);
  return device_check(device);
}

CUresult cuGreenCtxCreate(CUgreenCtx *context, CUdevResourceDesc resources, CUdevice device,
                          unsigned flags) {
  return cuDevicePrimaryCtxRetain((CUcontext *)context, device);
}

CUresult cuGreenCtxDestroy(CUgreenCtx context) {
  return cuDevicePrimaryCtxRelease_v2(((CUcontext)context)->device);
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *active) {
  if (device_check(device)) return device_check(device);
  *flags = 0;
  *active = contexts[device].active;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  if (!context && !(context = context_current())) return CUDA_ERROR_INVALID_CONTEXT;
  CUresult result = capture_check_context_wait();
  if (result) return result;
  wait_until(context->ready_at);
  if (context->error) return context->error;
  tally()->count[HOST_WAITS]++;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) { return cuCtxSynchronize_v2(NULL); }
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags) { return CUDA_SUCCESS; }

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = -5;
  return CUDA_SUCCESS;
}

// hashcat wants these to exist.
CUresult cuCtxGetCacheConfig(CUfunc_cache *config) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuCtxSetCacheConfig(CUfunc_cache config) { return CUDA_SUCCESS; }
CUresult cuCtxGetSharedMemConfig(CUsharedconfig *config) { return CUDA_ERROR_NOT_SUPPORTED; }
CUresult cuCtxSetSharedMemConfig(CUsharedconfig config) { return CUDA_SUCCESS; }
