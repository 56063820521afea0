// A library that allocates before main, and before gputrace's own constructor, and frees after
// exit.
#include "tests/library/safety/gpu.h"

static struct gpu *gpu;
static void *memory;

__attribute__((constructor)) static void allocate(void) {
  memory = gpu_allocate(gpu = gpu_open("bump"), 500);
}
__attribute__((destructor)) static void release(void) { gpu_free(gpu, memory); }
