// Prints the nanoseconds that one HIP launch takes on a runtime that does nothing. With
// TEST_HIP_OWN_STREAM set, it does not use the default stream.
#include "tests/bench/call_cost.h"
#include "tests/drivers/hip/runtime.h"

static void *work(void *unused) {
  const struct dimensions grid = {4, 1, 1}, block = {256, 1, 1};
  void *stream = NULL;
  if (getenv("TEST_HIP_OWN_STREAM")) hipStreamCreate(&stream);
  for (long i = 1; i <= count; i++) {
    if (hipLaunchKernel("bump", grid, block, NULL, 0, stream)) exit(1);
    if (i % COMMANDS_PER_WAIT == 0) hipStreamSynchronize(stream);
  }
  hipStreamSynchronize(stream);
  return unused;
}

int main(int argc, char **argv) {
  read_arguments(argc, argv);
  if (operation != LAUNCH) return 2;
  time_threads(work);
}
