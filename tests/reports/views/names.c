// names COUNT [NAME...]: launches COUNT numbered kernels, and then one of each NAME. Kernel i runs
// 1 + i % 7 times. It needs the test driver, since no compiler would take every name.
#include "tests/apis/cuda/check.h"

int main(int count, char **arguments) {
  use_device(0);
  for (long i = 0, end = strtol(arguments[1], NULL, 10); i < end; i++) {
    char name[32];
    snprintf(name, sizeof name, "kernel_%05ld", i);
    CUfunction kernel = load_kernel(name);
    for (long runs = 1 + i % 7; runs--;) launch(kernel, NULL);
  }
  for (int i = 2; i < count; i++) launch(load_kernel(arguments[i]), NULL);
  return 0;
}
