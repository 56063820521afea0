#include "tests/drivers/hip/runtime.h"

// Returns its kernel's handle.
const void *plugin_run(void) {
  static const char kernel[] = KERNEL;
  const struct dimensions one = {1, 1, 1};
  return hipLaunchKernel(kernel, one, one, NULL, 0, NULL) ? NULL : kernel;
}
