// The calls that make, change and run graphs.
#include "hooks/hip/copies.h"
#include "hooks/hip/nodes.h"
#include "preload/record/objects.h"

static int instantiated(struct call *call, void **executable, void *graph, int status) {
  if (status) return status;
  object_made(call, OBJECT_GRAPH, *executable);
  graph_instantiated(&hip_graphs, call, *executable, graph);
  return status;
}

int on_hipGraphInstantiate(struct call *call, void **executable, void *graph, void *failed,
                           char *log, size_t size) {
  return instantiated(call, executable, graph,
                      forward_hipGraphInstantiate(call, executable, graph, failed, log, size));
}

// Its twin passes a pointer for `flags`.
int on_hipGraphInstantiateWithFlags(struct call *call, void **executable, void *graph,
                                    uint64_t flags) {
  return instantiated(call, executable, graph,
                      forward_hipGraphInstantiateWithFlags(call, executable, graph, flags));
}

int on_hipGraphLaunch(struct call *call, void *executable, void *stream) {
  struct work *whole = hip_transfer_row(hip_gpu_of(call, stream), WORK_GRAPH);
  struct stream_command command =
      stream_command_begin(&hip_streams, call, hip_stream(call, stream), whole, 0);
  int status = forward_hipGraphLaunch(call, executable, stream);
  if (hip_command_end(&command, status)) graph_launch_record(&command, executable, whole);
  return status;
}

int on_hipGraphCreate(struct call *call, void **graph, unsigned flags) {
  int status = forward_hipGraphCreate(call, graph, flags);
  if (!status) object_made(call, OBJECT_GRAPH, *graph);
  return status;
}

int on_hipGraphClone(struct call *call, void **clone, void *graph) {
  int status = forward_hipGraphClone(call, clone, graph);
  if (status) return status;
  object_made(call, OBJECT_GRAPH, *clone);
  copy_nodes_mirror(*clone, graph);
  return status;
}

int on_hipGraphDestroy(struct call *call, void *graph) {
  object_released(OBJECT_GRAPH, graph);
  copy_nodes_mirror(graph, NULL);
  return forward_hipGraphDestroy(call, graph);
}

int on_hipGraphDestroyNode(struct call *call, void *node) {
  copy_node_forget(node);
  return forward_hipGraphDestroyNode(call, node);
}

int on_hipGraphExecDestroy(struct call *call, void *executable) {
  object_released(OBJECT_GRAPH, executable);
  graph_forget(&hip_graphs, executable);
  return forward_hipGraphExecDestroy(call, executable);
}

int on_hipGraphExecUpdate(struct call *call, void *executable, void *graph, void *failed,
                          void *why) {
  int status = forward_hipGraphExecUpdate(call, executable, graph, failed, why);
  if (!status) graph_updated(&hip_graphs, call, executable, graph);
  return status;
}

int on_hipGraphNodeSetEnabled(struct call *call, void *executable, void *node, unsigned enabled) {
  int status = forward_hipGraphNodeSetEnabled(call, executable, node, enabled);
  if (!status) graph_node_enabled(&hip_graphs, executable, node, enabled);
  return status;
}

int on_hipGraphAddChildGraphNode(struct call *call, void **node, void *graph, void *after,
                                 size_t count, void *child) {
  int status = forward_hipGraphAddChildGraphNode(call, node, graph, after, count, child);
  if (status) return status;
  void *clone;
  if (!HIP(hipGraphChildGraphNodeGetGraph, *node, &clone)) copy_nodes_mirror(clone, child);
  return status;
}

int on_hipGraphExecKernelNodeSetParams(struct call *call, void *executable, void *node,
                                       const struct hip_kernel_node *kernel) {
  int status = forward_hipGraphExecKernelNodeSetParams(call, executable, node, kernel);
  if (!status)
    graph_node_changed(&hip_graphs, call, executable, node, hip_kernel_node(call, kernel));
  return status;
}

int on_hipGraphExecMemsetNodeSetParams(struct call *call, void *executable, void *node,
                                       const struct hip_fill_node *fill) {
  int status = forward_hipGraphExecMemsetNodeSetParams(call, executable, node, fill);
  if (!status) graph_node_changed(&hip_graphs, call, executable, node, hip_fill_node(call, fill));
  return status;
}

int on_hipGraphExecChildGraphNodeSetParams(struct call *call, void *executable, void *node,
                                           void *child) {
  int status = forward_hipGraphExecChildGraphNodeSetParams(call, executable, node, child);
  if (!status)
    graph_node_changed(&hip_graphs, call, executable, node,
                       (struct graph_node){GRAPH_NODE_CHILD, .child = child});
  return status;
}

int on_hipGraphAddMemcpyNode(struct call *call, void **node, void *graph, void *after, size_t count,
                             const struct hip_copy_3d *copy) {
  int status = forward_hipGraphAddMemcpyNode(call, node, graph, after, count, copy);
  if (!status) copy_node_set(*node, hip_copy_3d(true, copy));
  return status;
}

int on_hipGraphMemcpyNodeSetParams(struct call *call, void *node, const struct hip_copy_3d *copy) {
  int status = forward_hipGraphMemcpyNodeSetParams(call, node, copy);
  if (!status) copy_node_set(node, hip_copy_3d(true, copy));
  return status;
}

int on_hipGraphExecMemcpyNodeSetParams(struct call *call, void *executable, void *node,
                                       const struct hip_copy_3d *copy) {
  int status = forward_hipGraphExecMemcpyNodeSetParams(call, executable, node, copy);
  if (!status)
    graph_node_changed(&hip_graphs, call, executable, node,
                       hip_transfer_node(call, hip_copy_3d(true, copy)));
  return status;
}

int on_hipGraphAddMemcpyNode1D(struct call *call, void **node, void *graph, void *after,
                               size_t count, void *to, const void *from, size_t bytes, int kind) {
  int status =
      forward_hipGraphAddMemcpyNode1D(call, node, graph, after, count, to, from, bytes, kind);
  if (!status) copy_node_set(*node, hip_copy(true, to, from, bytes, kind));
  return status;
}

int on_hipGraphMemcpyNodeSetParams1D(struct call *call, void *node, void *to, const void *from,
                                     size_t bytes, int kind) {
  int status = forward_hipGraphMemcpyNodeSetParams1D(call, node, to, from, bytes, kind);
  if (!status) copy_node_set(node, hip_copy(true, to, from, bytes, kind));
  return status;
}

int on_hipGraphExecMemcpyNodeSetParams1D(struct call *call, void *executable, void *node, void *to,
                                         const void *from, size_t bytes, int kind) {
  int status =
      forward_hipGraphExecMemcpyNodeSetParams1D(call, executable, node, to, from, bytes, kind);
  if (!status)
    graph_node_changed(&hip_graphs, call, executable, node,
                       hip_transfer_node(call, hip_copy(true, to, from, bytes, kind)));
  return status;
}
