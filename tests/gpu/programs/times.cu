// Our device times against those of CUDA events.
#include "expect.h"

__device__ void spin_for(long long cycles) {
  for (long long start = clock64(); clock64() - start < cycles;) continue;
}

__global__ void warm_up(long long cycles) { spin_for(cycles); }
__global__ void alone(long long cycles) { spin_for(cycles); }
__global__ void overlapping(long long cycles) { spin_for(cycles); }

template <typename Submit> static float time_by_events(Submit submit) {
  cudaEvent_t start, end;
  float ms;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&end));
  CHECK(cudaEventRecord(start));
  submit();
  CHECK(cudaEventRecord(end));
  CHECK(cudaEventSynchronize(end));
  CHECK(cudaEventElapsedTime(&ms, start, end));
  return ms;
}

int main() {
  const long long cycles = 50000000;
  const size_t bytes = 512 * MIB;
  char *host, *device;
  cudaStream_t streams[2];
  CHECK(cudaMallocHost(&host, bytes));
  CHECK(cudaMalloc(&device, bytes));
  for (cudaStream_t &stream : streams) CHECK(cudaStreamCreate(&stream));
  cudaFuncAttributes attributes;
  // Kernels are loaded at first use, which must not fall between two events.
  CHECK(cudaFuncGetAttributes(&attributes, alone));
  CHECK(cudaFuncGetAttributes(&attributes, overlapping));
  // The clock rises, and each stream gets its queue on the device.
  time_by_events([&] { warm_up<<<1, 1>>>(0); });
  for (cudaStream_t stream : streams) CHECK(cudaMemsetAsync(device, 0, bytes, stream));
  float warm_up_ms = time_by_events([&] { warm_up<<<1, 1>>>(4 * cycles); });

  float alone_ms = time_by_events([&] { alone<<<1, 1>>>(cycles); });
  float together_ms = time_by_events([&] {
    for (cudaStream_t stream : streams) overlapping<<<1, 1, 0, stream>>>(cycles);
  });
  float copy_ms =
      time_by_events([&] { CHECK(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice)); });

  expect_that("kernels[alone].time_ms", "~", alone_ms);
  expect_that("kernels[overlapping].time_ms", "~", 2 * together_ms);
  expect_that("devices[].busy_ms", "~", warm_up_ms + alone_ms + together_ms);
  expect_that("transfers[host_to_device].time_ms", "~", copy_ms);
  expect("total.sync.event_signals", 10);
}
