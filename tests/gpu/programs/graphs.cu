// What a graph holds counts each time it runs, and not when it is captured.
#include <unistd.h>

#include "expect.h"

__global__ void captured(int *value) { *value += 1; }
__global__ void direct(int *value) { *value += 1; }

enum { NODES = 3, RUNS = 20 };

int main() {
  int *device, *host;
  cudaStream_t stream;
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaMalloc(&device, MIB));
  CHECK(cudaMallocHost(&host, MIB));
  CHECK(cudaStreamCreate(&stream));
  direct<<<1, 1, 0, stream>>>(device);

  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(device, 0, MIB, stream));
  for (int i = 0; i < NODES; i++) captured<<<1, 1, 0, stream>>>(device);
  usleep(350000); // our thread collects device times meanwhile, which must not spoil the capture
  CHECK(cudaMemcpyAsync(host, device, MIB, cudaMemcpyDeviceToHost, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  for (int i = 0; i < RUNS; i++) CHECK(cudaGraphLaunch(executable, stream));
  CHECK(cudaStreamSynchronize(stream));
  CHECK(*host != NODES);

  expect("total.execution.graph_launches", RUNS);
  expect("kernels[direct].count", 1);
  expect("kernels[captured].count", NODES * RUNS);
  expect("transfers[device_to_host].bytes", RUNS * MIB);
}
