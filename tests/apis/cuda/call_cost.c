// Prints the nanoseconds that one CUDA operation takes on the test driver.
#include "tests/bench/call_cost.h"
#include "tests/apis/cuda/check.h"

static void *work(void *unused) {
  use_device(0);
  CUfunction kernel = load_kernel("bump");
  CUstream stream;
  CUdeviceptr buffer, scratch;
  void *pinned;
  OK(cuStreamCreate(&stream, 0));
  OK(cuMemAlloc(&buffer, 4096));
  OK(cuMemAllocHost(&pinned, 64));
  for (long i = 1; i <= count; i++) {
    switch (operation) {
    // CUDA has no call that sets an argument; this one is likewise only counted and timed.
    case ARG: OK(cuFuncSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_NONE)); continue;
    case LAUNCH: launch(kernel, stream); break;
    case COPY: OK(cuMemcpyHtoDAsync(buffer, pinned, 64, stream)); break;
    default:
      OK(cuMemAlloc(&scratch, 4096));
      OK(cuMemFree(scratch));
      continue;
    }
    if (i % COMMANDS_PER_WAIT == 0) OK(cuStreamSynchronize(stream));
  }
  OK(cuStreamSynchronize(stream));
  OK(cuMemFreeHost(pinned));
  OK(cuMemFree(buffer));
  return unused;
}

int main(int argc, char **argv) {
  read_arguments(argc, argv);
  use_device(0);
  time_threads(work);
}
