// `workload LAUNCHES MIB [leak|pool|unfinished]`, on the CUDA test driver.
#include <string.h>
#include <unistd.h>

#include "tests/apis/cuda/check.h"

// Known by the name of PyTorch's allocator.
__attribute__((noinline)) void
keep(size_t bytes) __asm__("_ZN3c104cuda20CUDACachingAllocator4keepEm");
void keep(size_t bytes) {
  CUdeviceptr block;
  OK(cuMemAlloc(&block, bytes));
}

// The second build stands for the same program after an edit further up.
#ifdef EDITED
#line __LINE__ // one less than it would be
#endif
int main(int count, char **words) {
  if (count < 3) return 2;
  const char *ending = count > 3 ? words[3] : "";
  use_device(0);
  CUfunction steady = load_kernel("steady"), varied = load_kernel("varied");
  CUdeviceptr first, second, sized;
  OK(cuMemAlloc(&first, 4096));
  OK(cuMemAlloc(&second, 4096));
  OK(cuMemAlloc(&sized, (size_t)atol(words[2]) << 20)); // sized by the command line
  OK(cuMemcpyHtoD(first, &count, sizeof count));
  for (int i = 0; i < 10; i++) launch(steady, NULL);
  for (long i = atol(words[1]); i > 0; i--) launch(varied, NULL);
  OK(cuCtxSynchronize());
  if (!strcmp(ending, "pool")) keep(2 << 20);
  if (!strcmp(ending, "unfinished")) _exit(0);
  if (strcmp(ending, "leak")) OK(cuMemFree(first));
  OK(cuMemFree(second));
  OK(cuMemFree(sized));
}
