#pragma once

#include "expect.h"

// An executable graph of what `submit` puts on the stream in so many calls.
template <typename Submit>
static cudaGraphExec_t graph_of(cudaStream_t stream, int times, Submit submit) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int i = 0; i < times; i++) submit();
  CHECK(cudaStreamEndCapture(stream, &graph));
  CHECK(cudaGraphInstantiate(&executable, graph));
  CHECK(cudaGraphDestroy(graph));
  return executable;
}
