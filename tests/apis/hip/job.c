// One allocation, two copies, three launches and a wait, on a stand-in for the runtime.
#include "tests/drivers/hip/runtime.h"

int main(void) {
  static char data[1000];
  const struct dimensions one = {1, 1, 1};
  void *memory;
  int failed = hipMalloc(&memory, sizeof data);
  for (int i = 0; i < 2; i++) failed |= hipMemcpyHtoD(memory, data, sizeof data);
  for (int i = 0; i < 3; i++) failed |= hipLaunchKernel("bump", one, one, NULL, 0, NULL);
  return failed || hipStreamSynchronize(NULL) || hipFree(memory);
}
