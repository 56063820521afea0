// Kernels of several lengths, on a stream that is kept busy and on one that is idle each time.
#include <unistd.h>

#include "expect.h"

template <int microseconds, bool idle> __global__ void spins() {
  for (long long start = clock64(); clock64() - start < microseconds * 1700LL;) continue;
}

__global__ void backlog() {
  for (long long start = clock64(); clock64() - start < 10000000;) continue;
}

template <int microseconds> static void run(cudaStream_t stream) {
  for (int round = 0; round < 4; round++) {
    backlog<<<1, 1, 0, stream>>>();
    for (int i = 0; i < 50; i++) spins<microseconds, false><<<1, 1, 0, stream>>>();
    for (int i = 0; i < 50; i++) {
      CHECK(cudaStreamSynchronize(stream));
      spins<microseconds, true><<<1, 1, 0, stream>>>();
    }
    usleep(170000); // so that the budget covers them all
  }
}

int main() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  run<1>(stream), run<5>(stream), run<20>(stream), run<100>(stream), run<1000>(stream);
}
