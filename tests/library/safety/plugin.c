// Built twice, with frames of different sizes at the same addresses.
#include "tests/library/safety/gpu.h"

void plugin_run(struct gpu *gpu) {
  volatile char frame[BYTES];
  frame[0] = gpu_allocate(gpu, BYTES) != NULL;
  frame[1] = frame[0];
}
