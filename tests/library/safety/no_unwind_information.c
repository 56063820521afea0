// Built without unwind tables.
#include "tests/library/safety/gpu.h"

void *call_without_unwind_information(void *(*function)(struct gpu *, size_t), struct gpu *gpu) {
  void *volatile memory = function(gpu, 10);
  return memory;
}
