// Millions of kernels in graphs, which CUPTI alone would answer with ever more device memory.
#include "graph_of.h"

__global__ void node() {}

enum { NODES = 1000, RUNS = 4000 };

static size_t free_bytes() {
  size_t available, total;
  CHECK(cudaMemGetInfo(&available, &total));
  return available;
}

int main() {
  cudaStream_t stream;
  CHECK(cudaStreamCreate(&stream));
  cudaGraphExec_t graph = graph_of(stream, NODES, [&] { node<<<1, 1, 0, stream>>>(); });
  size_t at_half = 0;
  for (int run = 0; run < RUNS; run++) {
    CHECK(cudaGraphLaunch(graph, stream));
    if (run % 10 == 9) CHECK(cudaStreamSynchronize(stream));
    if (run == RUNS / 2) at_half = free_bytes();
  }
  CHECK(free_bytes() + 8 * MIB < at_half);
  expect("kernels[node].count", (double)NODES * RUNS);
  expect_that("kernels[node].timed", ">=", 990000);
  expect("total.execution.total_kernel_executions", (double)NODES * RUNS);
}
