// costs launch|graph [PRELUDE]: prints the nanoseconds of one launch, or of one run of a graph.
//
// The prelude `spent` first uses up CUPTI's million commands; `finalised` asks for CUPTI instead.
#include <dlfcn.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "graph_of.h"

__global__ void nothing() {}

// A batch fits in the driver's queue, so that no launch waits for the device.
enum { BATCHES = 600, BATCH = 500, NODES = 1000, RUNS = 500 };

static cudaStream_t stream;

static void launch_batch() {
  for (int i = 0; i < BATCH; i++) nothing<<<1, 1, 0, stream>>>();
}

static double now_ns() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1e9 + now.tv_nsec;
}

// With the waits, in which device times are collected. The first tenth is a warm-up.
template <typename Submit> static double mean_ns(int rounds, Submit submit) {
  double start = 0;
  for (int round = -rounds / 10; round < rounds; round++) {
    if (!round) start = now_ns();
    submit();
    CHECK(cudaStreamSynchronize(stream));
  }
  return (now_ns() - start) / rounds;
}

static void finalise_cupti() {
  void *cupti = dlopen("libcupti.so.13", RTLD_LAZY);
  CHECK(!cupti);
  ((int (*)())dlsym(cupti, "cuptiFinalize"))();
}

int main(int count, char **arguments) {
  const char *prelude = count > 2 ? arguments[2] : "";
  CHECK(cudaStreamCreate(&stream));
  launch_batch();
  cudaGraphExec_t graph = graph_of(stream, NODES / BATCH, launch_batch);
  auto run_graph = [&] { CHECK(cudaGraphLaunch(graph, stream)); };
  if (!strcmp(prelude, "spent")) mean_ns(1000000 / NODES, run_graph);
  CHECK(cudaStreamSynchronize(stream));
  if (!strcmp(prelude, "finalised")) finalise_cupti();
  if (*prelude) usleep(300000);
  bool launches = !strcmp(arguments[1], "launch");
  printf("%.1f\n", launches ? mean_ns(BATCHES, launch_batch) / BATCH : mean_ns(RUNS, run_graph));
}
