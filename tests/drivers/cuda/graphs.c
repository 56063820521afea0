// Graphs, whose nodes run one after another in the order in which they were added.
#include "tests/drivers/cuda/driver.h"

struct CUgraphNode_st {
  CUgraphNodeParams parameters;
  struct test_cuda_command command;
  bool disabled;
  CUgraphNode original; // in an executable graph, the node by which the program names this one
};

// It holds copies of the nodes, so that later changes to the graph do not reach it.
struct CUgraphExec_st {
  struct CUgraph_st graph;
};

char device_markers[DEVICE_LIMIT];

CUgraphNode graph_add(CUgraph graph, CUgraphNodeParams parameters,
                      struct test_cuda_command command) {
  CUgraphNode node = malloc(sizeof *node);
  *node = (struct CUgraphNode_st){.parameters = parameters, .command = command};
  graph->nodes = reallocarray(graph->nodes, graph->count + 1, sizeof(CUgraphNode));
  return graph->nodes[graph->count++] = node;
}

// A captured copy keeps only the kinds of its two ends.
void graph_add_transfer(CUgraph graph, struct test_cuda_command command) {
  CUgraphNodeParams node = {.type = CU_GRAPH_NODE_TYPE_MEMCPY};
  enum direction direction = command.direction == PEER ? DEVICE_TO_DEVICE : command.direction;
  node.memcpy.copyParams =
      (CUDA_MEMCPY3D){.srcMemoryType = direction / 2 ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                      .dstMemoryType = direction % 2 ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST,
                      .srcDevice = (CUdeviceptr)device_markers,
                      .dstDevice = (CUdeviceptr)&device_markers[command.direction == PEER],
                      .WidthInBytes = command.bytes,
                      .Height = 1,
                      .Depth = 1};
  if (command.direction == FILL)
    node = (CUgraphNodeParams){.type = CU_GRAPH_NODE_TYPE_MEMSET,
                               .memset = {.elementSize = 1, .width = command.bytes, .height = 1}};
  if (command.direction != MIGRATE) graph_add(graph, node, command);
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags) {
  *graph = calloc(1, sizeof **graph);
  return CUDA_SUCCESS;
}

// Streams and events may still point at a graph, so none is ever freed.
CUresult cuGraphDestroy(CUgraph graph) { return CUDA_SUCCESS; }

static struct CUgraphNode_st kernel_node(const CUDA_KERNEL_NODE_PARAMS *kernel) {
  struct CUgraphNode_st node = {.parameters.type = CU_GRAPH_NODE_TYPE_KERNEL};
  memcpy(&node.parameters.kernel, kernel, sizeof *kernel);
  node.command = kernel_command(kernel);
  return node;
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *made, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *kernel) {
  struct CUgraphNode_st node = kernel_node(kernel);
  *made = graph_add(graph, node.parameters, node.command);
  return CUDA_SUCCESS;
}

// Only for child graphs and conditional nodes. The body of the latter runs once.
CUresult cuGraphAddNode_v2(CUgraphNode *made, CUgraph graph, const CUgraphNode *after,
                           const CUgraphEdgeData *edges, size_t count, CUgraphNodeParams *node) {
  if (node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
    cuGraphCreate(node->conditional.phGraph_out = malloc(sizeof(CUgraph)), 0);
  else if (node->type != CU_GRAPH_NODE_TYPE_GRAPH)
    return CUDA_ERROR_NOT_SUPPORTED;
  *made = graph_add(graph, *node, (struct test_cuda_command){0});
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode *nodes, size_t *count) {
  if (!graph) return CUDA_ERROR_INVALID_VALUE;
  if (!nodes || *count > graph->count) *count = graph->count;
  for (size_t i = 0; nodes && i < *count; i++) nodes[i] = graph->nodes[i];
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType *type) {
  *type = node->parameters.type;
  return CUDA_SUCCESS;
}

#define GIVE(out, kind, member)                                                                    \
  if (node->parameters.type != CU_GRAPH_NODE_TYPE_##kind) return CUDA_ERROR_INVALID_VALUE;         \
  memmove(out, &node->parameters.member, sizeof(__typeof__(*(out))));                              \
  return CUDA_SUCCESS

CUresult cuGraphKernelNodeGetParams_v2(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *kernel) {
  GIVE(kernel, KERNEL, kernel);
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D *copy) {
  GIVE(copy, MEMCPY, memcpy.copyParams);
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS *fill) {
  GIVE(fill, MEMSET, memset);
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph *graph) {
  GIVE(graph, GRAPH, graph.graph);
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS *memory) {
  GIVE(memory, MEM_ALLOC, alloc);
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr *address) {
  GIVE(address, MEM_FREE, free.dptr);
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *runnable, CUgraph graph,
                                     unsigned long long flags) {
  if (!graph) return CUDA_ERROR_INVALID_VALUE;
  *runnable = calloc(1, sizeof **runnable);
  for (size_t i = 0; i < graph->count; i++)
    graph_add(&(*runnable)->graph, graph->nodes[i]->parameters, graph->nodes[i]->command)
        ->original = graph->nodes[i];
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec runnable) {
  for (size_t i = 0; i < runnable->graph.count; i++) free(runnable->graph.nodes[i]);
  free(runnable->graph.nodes);
  free(runnable);
  return CUDA_SUCCESS;
}

static CUresult replace(CUgraphNode node, const struct CUgraphNode_st *with) {
  if (!node) return CUDA_ERROR_INVALID_VALUE;
  node->parameters = with->parameters;
  node->command = with->command;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecUpdate_v2(CUgraphExec runnable, CUgraph graph,
                              CUgraphExecUpdateResultInfo *result) {
  if (graph->count != runnable->graph.count) return CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE;
  for (size_t i = 0; i < graph->count; i++) replace(runnable->graph.nodes[i], graph->nodes[i]);
  return CUDA_SUCCESS;
}

static CUgraphNode copy_of(CUgraphExec runnable, CUgraphNode original) {
  for (size_t i = 0; i < runnable->graph.count; i++)
    if (runnable->graph.nodes[i]->original == original) return runnable->graph.nodes[i];
  return NULL;
}

CUresult cuGraphExecKernelNodeSetParams_v2(CUgraphExec runnable, CUgraphNode node,
                                           const CUDA_KERNEL_NODE_PARAMS *kernel) {
  struct CUgraphNode_st changed = kernel_node(kernel);
  return replace(copy_of(runnable, node), &changed);
}

CUresult cuGraphNodeSetEnabled(CUgraphExec runnable, CUgraphNode node, unsigned enabled) {
  if (!(node = copy_of(runnable, node))) return CUDA_ERROR_INVALID_VALUE;
  node->disabled = !enabled;
  return CUDA_SUCCESS;
}

static void run(CUgraph graph, CUstream stream) {
  for (size_t i = 0; i < graph->count; i++) {
    const CUgraphNodeParams *node = &graph->nodes[i]->parameters;
    struct test_cuda_command command = graph->nodes[i]->command;
    command.from_graph = true;
    if (graph->nodes[i]->disabled) continue;
    switch (node->type) {
    case CU_GRAPH_NODE_TYPE_GRAPH: run(node->graph.graph, stream); break;
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: run(node->conditional.phGraph_out[0], stream); break;
    case CU_GRAPH_NODE_TYPE_MEM_FREE: block_release((void *)node->free.dptr); break;
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      block_release((void *)node->alloc.dptr);
      block_add((struct block){.start = (char *)node->alloc.dptr,
                               .bytes = node->alloc.bytesize,
                               .device = node->alloc.poolProps.location.id});
      break;
    default: stream_submit(stream, command);
    }
  }
}

CUresult cuGraphLaunch(CUgraphExec runnable, CUstream stream) {
  if (stream_check(stream)) return stream_check(stream);
  if (!stream_runs(stream)) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  tally()->count[GRAPH_LAUNCHES]++;
  run(&runnable->graph, stream);
  return CUDA_SUCCESS;
}
