// A graph's copy within a device, which the driver may run as kernels, and its own memory.
#include "graph_of.h"

enum { RUNS = 20 };

int main() {
  cudaStream_t stream;
  char *source, *scratch;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaMalloc(&source, 64 * MIB));
  cudaGraphExec_t graph = graph_of(stream, 1, [&] {
    CHECK(cudaMallocAsync(&scratch, 64 * MIB, stream));
    for (size_t bytes : {KIB, 64 * MIB})
      CHECK(cudaMemcpyAsync(scratch, source, bytes, cudaMemcpyDeviceToDevice, stream));
    CHECK(cudaFreeAsync(scratch, stream));
  });
  for (int i = 0; i < RUNS; i++) CHECK(cudaGraphLaunch(graph, stream));
  CHECK(cudaStreamSynchronize(stream));

  expect("transfers[device_to_device].count", 2 * RUNS);
  expect("transfers[device_to_device].timed", 2 * RUNS);
  expect("transfers[device_to_device].bytes", RUNS * (KIB + 64 * MIB));
  expect("kernels[].count", 0);
  expect("total.memory.total_allocations", 1 + RUNS);
  expect("total.execution.gpu_memory_usage", 128 * MIB);
}
