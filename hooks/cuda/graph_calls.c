// The calls that instantiate, change and launch a graph.
#include "hooks/common/handler.h"
#include "hooks/cuda/graphs.h"
#include "preload/record/objects.h"

static void instantiated(struct call *call, CUgraphExec executable, CUgraph graph) {
  object_made(call, OBJECT_GRAPH, executable);
  graph_instantiated(&cuda_graphs, call, executable, graph);
}

ON_SUCCESS(cuGraphInstantiate_v2, instantiated(call, *phGraphExec, hGraph))
ON_SUCCESS(cuGraphInstantiateWithFlags, instantiated(call, *phGraphExec, hGraph))
ON_SUCCESS(cuGraphInstantiateWithParams, instantiated(call, *phGraphExec, hGraph))
ON_ENTRY(cuGraphExecDestroy, object_released(OBJECT_GRAPH, hGraphExec),
         graph_forget(&cuda_graphs, hGraphExec))
ON_ENTRY(cuGraphConditionalHandleCreate, cupti_before_conditional_node())

ON_SUCCESS(cuGraphExecUpdate, graph_updated(&cuda_graphs, call, hGraphExec, hGraph))
ON_SUCCESS(cuGraphExecUpdate_v2, graph_updated(&cuda_graphs, call, hGraphExec, hGraph))
ON_SUCCESS(cuGraphNodeSetEnabled, graph_node_enabled(&cuda_graphs, hGraphExec, hNode, isEnabled))

#define ON_NODE_CHANGE(symbol, node)                                                               \
  ON_SUCCESS(symbol, graph_node_changed(&cuda_graphs, call, hGraphExec, hNode, node))

ON_NODE_CHANGE(cuGraphExecKernelNodeSetParams, old_kernel_node(call, nodeParams))
ON_NODE_CHANGE(cuGraphExecKernelNodeSetParams_v2, kernel_node(call, nodeParams))
ON_NODE_CHANGE(cuGraphExecMemcpyNodeSetParams, copy_node(call, copyParams, ctx))
ON_NODE_CHANGE(cuGraphExecMemsetNodeSetParams, fill_node(call, memsetParams))
ON_NODE_CHANGE(cuGraphExecChildGraphNodeSetParams, child_node(childGraph))
ON_NODE_CHANGE(cuGraphExecNodeSetParams, any_node(call, nodeParams))

CUresult on_cuGraphLaunch(struct call *call, CUgraphExec executable, CUstream stream) {
  cupti_start();
  struct work *whole = gpu_transfer_row(gpu_of_stream(call, stream), WORK_GRAPH);
  struct stream_command command =
      stream_command_begin(&cuda_streams, call, stream_of(call, stream), whole, 0);
  CUresult result = forward_cuGraphLaunch(call, executable, stream);
  if (stream_command_end(&command, result)) graph_launch_record(&command, executable, whole);
  return result;
}
