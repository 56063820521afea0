// random ROUTE legacy|per_thread SEED STEPS
#include <string.h>

#include "tests/apis/cuda/random/program.h"

// The first two are the devices' primary contexts.
static struct workplace {
  CUcontext context;
  CUstream streams[2];
  CUevent event;
} places[4], *place;

static struct kernel {
  CUfunction handle;
  CUmodule module;
  CUlibrary library;
} kernels[6];

CUcontext context;
CUstream stream;
static CUevent event; // of the stream's context
static unsigned short seed[3];

unsigned below(unsigned limit) { return nrand48(seed) % limit; }

static void place_open(void) {
  int device = below(2), index = place - places;
  if (index < 2)
    CALL(cuDevicePrimaryCtxRetain, &context, index);
  else if (!below(3))
    CALL(cuCtxCreate_v2, &context, 0, device);
  else if (below(2))
    CALL(cuCtxCreate_v3, &context, NULL, 0, 0, device);
  else
    CALL(cuCtxCreate_v4, &context, NULL, 0, device);
  CALL(cuCtxSetCurrent, place->context = context);
  for (int i = 0; i < 2; i++) CALL(cuStreamCreate, &place->streams[i], CU_STREAM_NON_BLOCKING);
  CALL(cuEventCreate, &place->event, 0);
}

// Every way to end a context, after a release that must not.
static void place_close(void) {
  int index = place - places;
  for (int i = 0; i < 2; i++) CALL(cuStreamDestroy_v2, place->streams[i]);
  if (index < 2 && !below(3)) {
    CUgreenCtx green;
    CALL(cuGreenCtxCreate, &green, NULL, index, 0);
    CALL(cuDevicePrimaryCtxRelease_v2, index);
    buffer_replace();
    CALL(cuGreenCtxDestroy, green);
  } else if (index < 2) {
    CALL(cuDevicePrimaryCtxRetain, &context, index);
    CALL(cuDevicePrimaryCtxRelease_v2, index);
    buffer_replace();
    if (below(2)) CALL(cuDevicePrimaryCtxReset_v2, index);
    CALL(cuDevicePrimaryCtxRelease_v2, index);
  } else {
    CALL(cuCtxAttach, &context, 0);
    CALL(cuCtxDetach, context);
    buffer_replace();
    if (below(2))
      CALL(cuCtxDetach, context);
    else
      CALL(cuCtxDestroy_v2, context);
  }
  buffers_forget_context();
}

// The new handle is often at the old one's address.
static void kernel_replace(struct kernel *kernel) {
  char name[16];
  snprintf(name, sizeof name, "kernel_%u", below(12));
  if (kernel->module) CALL(cuModuleUnload, kernel->module);
  if (kernel->library) CALL(cuLibraryUnload, kernel->library);
  *kernel = (struct kernel){0};
  if (below(2)) {
    CALL(cuModuleLoadData, &kernel->module, name);
    CALL(cuModuleGetFunction, &kernel->handle, kernel->module, name);
  } else {
    CALL(cuLibraryLoadData, &kernel->library, name, NULL, NULL, 0, NULL, NULL, 0);
    CALL(cuLibraryGetKernel, (CUkernel *)&kernel->handle, kernel->library, name);
  }
}

static void launch_any(void) {
  CUfunction kernel = kernels[below(6)].handle;
  CUlaunchConfig config = {.gridDimX = 1, .gridDimY = 1, .gridDimZ = 1, .hStream = stream};
  CUDA_LAUNCH_PARAMS both[] = {{.function = kernel, .hStream = places[0].streams[0]},
                               {.function = kernel, .hStream = places[1].streams[0]}};
  switch (below(6)) {
  case 0: CALL(cuLaunchKernelEx, &config, kernel, NULL, NULL); break;
  case 1: CALL(cuLaunchCooperativeKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL); break;
  case 2: CALL(cuLaunchCooperativeKernelMultiDevice, both, 2, 0); break;
  case 3: CALL(cuLaunchGridAsync, kernel, 1, 1, stream ?: CU_STREAM_PER_THREAD); break;
  default: CALL(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
  }
}

static void do_nothing(void *unused) { (void)unused; }

static void queue_command(void) {
  switch (below(16)) {
  case 0: CALL(cuEventRecord, event, stream); break;
  case 1: CALL(cuEventRecordWithFlags, event, stream, 0); break;
  case 2: CALL(cuStreamWaitEvent, stream, event, 0); break;
  case 3: CALL(cuStreamWaitValue32_v2, stream, 0, 0, 0); break;
  case 4: CALL(cuStreamWriteValue32_v2, stream, 0, 0, 0); break;
  case 5: CALL(cuLaunchHostFunc, stream, do_nothing, NULL); break;
  case 6 ... 9: launch_any(); break;
  default: transfer_queued();
  }
}

// One stream captures, a second may join it through the event, and the others go on running.
static void capture_and_run(void) {
  CUstream origin = below(2) ? place->streams[0] : per_thread ? NULL : CU_STREAM_PER_THREAD;
  CUstream others[] = {origin, origin, place->streams[1],
                       origin == CU_STREAM_PER_THREAD ? origin : NULL};
  CUgraph graph;
  CUgraphExec runnable;
  event = place->event;
  CALL(cuStreamBeginCapture_v2, origin, CU_STREAM_CAPTURE_MODE_RELAXED);
  for (int i = below(20); i; i--) {
    stream = others[below(4)];
    queue_command();
  }
  CALL(cuStreamEndCapture, origin, &graph);
  CALL(cuGraphInstantiateWithFlags, &runnable, graph, 0);
  for (int i = below(3); i; i--) CALL(cuGraphLaunch, runnable, stream);
}

static void wait_any(void) {
  switch (below(4)) {
  case 0: CALL(cuCtxSynchronize); break;
  case 1: CALL(cuCtxSynchronize_v2, context); break;
  case 2: CALL(cuStreamSynchronize, stream); break;
  default: CALL(cuEventSynchronize, event);
  }
}

static void step(void) {
  place = &places[below(4)];
  CALL(cuCtxSetCurrent, context = place->context);
  // A stream need not be the current context's.
  const struct workplace *any = &places[below(4)];
  CUstream choices[] = {NULL, CU_STREAM_LEGACY, place->streams[0], any->streams[1]};
  stream = choices[below(4)];
  event = stream == any->streams[1] ? any->event : place->event;
  switch (below(100)) {
  case 0:
    stream = NULL;
    place_close();
    place_open();
    break;
  case 1 ... 3: kernel_replace(&kernels[below(6)]); break;
  case 4 ... 7: capture_and_run(); break;
  case 8 ... 12: wait_any(); break;
  case 13 ... 35: buffer_replace(); break;
  case 36 ... 55: transfer_at_once(); break;
  default: queue_command();
  }
}

int main(int argc, char **argv) {
  EXPECT(5, argc);
  per_thread = !strcmp(argv[2], "per_thread");
  seed[1] = atoi(argv[3]);
  routes_open(argv[1]);
  CALL(cuInit, 0);
  for (place = places; place < places + 4; place++) place_open();
  for (int i = 0; i < 6; i++) kernel_replace(&kernels[i]);
  for (int i = atoi(argv[4]); i; i--) step();
  routes_print_calls();
}
