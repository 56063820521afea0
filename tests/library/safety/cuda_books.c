// CUDA calls that are easily booked wrongly. In the first two, another thread allocates after the
// driver has ended something, but before that call returns.
#include "tests/apis/cuda/check.h"
#include "tests/drivers/overtaken/overtaken.h"
#include "tests/library/safety/scenarios.h"

static CUdeviceptr first, second;

static void *allocate(void *unused) {
  use_device(0);
  OK(cuMemAlloc(&second, 300));
  return unused;
}

static void allocate_in_a_thread(void) { pthread_join(start_thread(allocate, NULL), NULL); }

static void frees(void) {
  OK(cuMemFree(first));
  require(second == first);
}

static void resets(void) { OK(cuDevicePrimaryCtxReset(0)); }

static void copy_back(void *to) {
  CUstream stream;
  OK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  OK(cuMemcpyDtoHAsync(to, first, 1000, stream));
  OK(cuStreamSynchronize(stream));
}

static void copies_to_pageable_memory(void) {
  static char pageable[1000];
  copy_back(pageable);
}

static void copies_to_pinned_memory(void) {
  void *pinned;
  OK(cuMemAllocHost(&pinned, 1000));
  copy_back(pinned);
}

int main(int argc, char **argv) {
  meanwhile = allocate_in_a_thread;
  use_device(0);
  OK(cuMemAlloc(&first, 1000));
  return RUN_SCENARIO(argc > 1 ? argv[1] : NULL, SCENARIO(frees), SCENARIO(resets),
                      SCENARIO(copies_to_pageable_memory), SCENARIO(copies_to_pinned_memory));
}
