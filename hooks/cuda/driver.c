#include "hooks/cuda/driver.h"

static CUresult unsupported(void) { return CUDA_ERROR_NOT_SUPPORTED; }

void *driver_symbol_find(void *_Atomic *kept, const char *symbol) {
  void *found = library_symbol(&cuda_driver_library, symbol);
  if (!found) found = unsupported;
  atomic_store_explicit(kept, found, memory_order_relaxed);
  return found;
}
