// Graphs that are built, nested and changed after they have been instantiated.
#include "tests/apis/cuda/check.h"
#include "tests/scenario.h"

static CUDA_KERNEL_NODE_PARAMS running(const char *name) {
  return (CUDA_KERNEL_NODE_PARAMS){load_kernel(name), 4, 1, 1, 64, 1, 1, .sharedMemBytes = 0};
}

static CUgraphNode add_kernel(CUgraph graph, const char *name) {
  CUgraphNode node;
  CUDA_KERNEL_NODE_PARAMS kernel = running(name);
  OK(cuGraphAddKernelNode(&node, graph, NULL, 0, &kernel));
  return node;
}

static CUgraph new_graph(void) {
  CUgraph graph;
  OK(cuGraphCreate(&graph, 0));
  return graph;
}

static CUgraphExec instantiate(CUgraph graph) {
  CUgraphExec executable;
  OK(cuGraphInstantiate(&executable, graph, 0));
  return executable;
}

static void run(CUgraphExec executable, int times) {
  for (int i = 0; i < times; i++) OK(cuGraphLaunch(executable, NULL)); // the run
  OK(cuCtxSynchronize());
}

static void changes(void) {
  use_device(0);
  CUgraph graph = new_graph(), next = new_graph(), longer = new_graph();
  CUgraphNode first = add_kernel(graph, "first_100us"), second = add_kernel(graph, "second_200us");
  CUgraphExec executable = instantiate(graph);
  add_kernel(longer, "never");
  run(executable, 2);
  CUDA_KERNEL_NODE_PARAMS changed = running("changed_300us");
  OK(cuGraphExecKernelNodeSetParams(executable, first, &changed));
  run(executable, 3);
  OK(cuGraphNodeSetEnabled(executable, second, 0));
  run(executable, 5);
  add_kernel(next, "updated_400us");
  add_kernel(next, "enabled_again_500us");
  CUgraphExecUpdateResultInfo outcome;
  EXPECT(CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE, cuGraphExecUpdate(executable, longer, &outcome));
  OK(cuGraphExecUpdate(executable, next, &outcome));
  run(executable, 7);
  OK(cuGraphNodeSetEnabled(executable, second, 1));
  run(executable, 11);
  OK(cuGraphExecDestroy(executable));
}

static void nested(void) {
  use_device(0);
  CUgraph outer = new_graph();
  CUgraphNodeParams child = {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph.graph = new_graph()};
  add_kernel(child.graph.graph, "inner_100us");
  for (int i = 0; i < 2; i++)
    OK(cuGraphAddNode(&(CUgraphNode){NULL}, outer, NULL, NULL, 0, &child));
  add_kernel(outer, "outer_300us");
  run(instantiate(outer), 10);
}

static void memory(void) {
  use_device(0);
  CUstream stream = CU_STREAM_PER_THREAD;
  CUdeviceptr scratch, result;
  CUgraph graph;
  OK(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
  OK(cuMemAllocAsync(&scratch, 1000, stream));
  OK(cuMemAllocAsync(&result, 64, stream));
  launch(load_kernel("works_500us"), stream);
  OK(cuMemFreeAsync(scratch, stream));
  OK(cuStreamEndCapture(stream, &graph));
  CUgraphExec executable = instantiate(graph);
  run(executable, 3);
  OK(cuMemFreeAsync(result, stream));
  run(executable, 1);
}

static void conditional(void) {
  use_device(0);
  CUgraph graph = new_graph();
  CUgraphNodeParams loop = {.type = CU_GRAPH_NODE_TYPE_CONDITIONAL, .conditional.size = 1};
  OK(cuGraphAddNode(&(CUgraphNode){NULL}, graph, NULL, NULL, 0, &loop));
  add_kernel(loop.conditional.phGraph_out[0], "body_1000us");
  add_kernel(graph, "sure_1000us");
  run(instantiate(graph), 4);
}

SCENARIOS_MAIN(SCENARIO(changes), SCENARIO(nested), SCENARIO(memory), SCENARIO(conditional))
