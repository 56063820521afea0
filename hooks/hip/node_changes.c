// The calls that add or change a graph's nodes.
#include "hooks/hip/copies.h"
#include "hooks/hip/nodes.h"

static void change(const struct call *call, void *executable, void *node, struct graph_node now) {
  graph_node_changed(&hip_graphs, call, executable, node, now);
}

static void change_copy(const struct call *call, void *executable, void *node,
                        struct stream_transfer now) {
  change(call, executable, node, hip_transfer_node(call, now));
}

static struct graph_node child_node(void *child) {
  return (struct graph_node){GRAPH_NODE_CHILD, .child = child};
}

// The node holds a clone of the child.
static void child_set(void *node, void *child) {
  void *clone;
  if (!HIP(hipGraphChildGraphNodeGetGraph, node, &clone)) copy_nodes_mirror(clone, child);
}

static void any_set(void *node, const struct hip_any_node *any) {
  if (any->type == NODE_COPY) copy_node_set(node, hip_copy_3d(true, &any->copy));
  if (any->type == NODE_CHILD) child_set(node, any->child);
}

static void change_any(const struct call *call, void *executable, void *node,
                       const struct hip_any_node *any) {
  if (any->type == NODE_KERNEL) change(call, executable, node, hip_kernel_node(call, &any->kernel));
  if (any->type == NODE_COPY) change_copy(call, executable, node, hip_copy_3d(true, &any->copy));
  if (any->type == NODE_FILL) change(call, executable, node, hip_fill_node(call, &any->fill));
  if (any->type == NODE_CHILD) change(call, executable, node, child_node(any->child));
}

int on_hipGraphDestroyNode(struct call *call, void *node) {
  copy_node_forget(node);
  return forward_hipGraphDestroyNode(call, node);
}

int on_hipGraphNodeSetEnabled(struct call *call, void *executable, void *node, unsigned enabled) {
  int status = forward_hipGraphNodeSetEnabled(call, executable, node, enabled);
  if (!status) graph_node_enabled(&hip_graphs, executable, node, enabled);
  return status;
}

int on_hipGraphAddNode(struct call *call, void **node, void *graph, void *after, size_t count,
                       const struct hip_any_node *any) {
  int status = forward_hipGraphAddNode(call, node, graph, after, count, any);
  if (!status) any_set(*node, any);
  return status;
}

int on_hipGraphNodeSetParams(struct call *call, void *node, const struct hip_any_node *any) {
  int status = forward_hipGraphNodeSetParams(call, node, any);
  if (!status) any_set(node, any);
  return status;
}

int on_hipGraphExecNodeSetParams(struct call *call, void *executable, void *node,
                                 const struct hip_any_node *any) {
  int status = forward_hipGraphExecNodeSetParams(call, executable, node, any);
  if (!status) change_any(call, executable, node, any);
  return status;
}

int on_hipGraphAddChildGraphNode(struct call *call, void **node, void *graph, void *after,
                                 size_t count, void *child) {
  int status = forward_hipGraphAddChildGraphNode(call, node, graph, after, count, child);
  if (!status) child_set(*node, child);
  return status;
}

int on_hipGraphExecChildGraphNodeSetParams(struct call *call, void *executable, void *node,
                                           void *child) {
  int status = forward_hipGraphExecChildGraphNodeSetParams(call, executable, node, child);
  if (!status) change(call, executable, node, child_node(child));
  return status;
}

int on_hipGraphExecKernelNodeSetParams(struct call *call, void *executable, void *node,
                                       const struct hip_kernel_node *kernel) {
  int status = forward_hipGraphExecKernelNodeSetParams(call, executable, node, kernel);
  if (!status) change(call, executable, node, hip_kernel_node(call, kernel));
  return status;
}

int on_hipGraphExecMemsetNodeSetParams(struct call *call, void *executable, void *node,
                                       const struct hip_fill_node *fill) {
  int status = forward_hipGraphExecMemsetNodeSetParams(call, executable, node, fill);
  if (!status) change(call, executable, node, hip_fill_node(call, fill));
  return status;
}

// HIP 7 takes a hipMemsetParams here, where HIP 6 had a structure of its own.
static struct hip_fill_node driver_fill(const void *described) {
  const struct {
    void *to;
    size_t pitch;
    unsigned value, element_bytes;
    size_t width, height;
  } *old = described;
  if (hip_version() >= HIP_7) return *(const struct hip_fill_node *)described;
  return (struct hip_fill_node){old->to, old->element_bytes, old->height, .width = old->width};
}

int on_hipDrvGraphExecMemsetNodeSetParams(struct call *call, void *executable, void *node,
                                          const void *described, void *context) {
  int status =
      forward_hipDrvGraphExecMemsetNodeSetParams(call, executable, node, described, context);
  if (status) return status;
  struct hip_fill_node fill = driver_fill(described);
  change(call, executable, node, hip_fill_node(call, &fill));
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
  if (!status) change_copy(call, executable, node, hip_copy_3d(true, copy));
  return status;
}

int on_hipDrvGraphAddMemcpyNode(struct call *call, void **node, void *graph, void *after,
                                size_t count, const void *copy, void *context) {
  int status = forward_hipDrvGraphAddMemcpyNode(call, node, graph, after, count, copy, context);
  if (!status) copy_node_set(*node, hip_driver_copy_3d(true, copy));
  return status;
}

int on_hipDrvGraphMemcpyNodeSetParams(struct call *call, void *node, const void *copy) {
  int status = forward_hipDrvGraphMemcpyNodeSetParams(call, node, copy);
  if (!status) copy_node_set(node, hip_driver_copy_3d(true, copy));
  return status;
}

int on_hipDrvGraphExecMemcpyNodeSetParams(struct call *call, void *executable, void *node,
                                          const void *copy, void *context) {
  int status = forward_hipDrvGraphExecMemcpyNodeSetParams(call, executable, node, copy, context);
  if (!status) change_copy(call, executable, node, hip_driver_copy_3d(true, copy));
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
  if (!status) change_copy(call, executable, node, hip_copy(true, to, from, bytes, kind));
  return status;
}

int on_hipGraphAddMemcpyNodeToSymbol(struct call *call, void **node, void *graph, void *after,
                                     size_t count, void *symbol, const void *from, size_t bytes,
                                     size_t offset, int kind) {
  int status = forward_hipGraphAddMemcpyNodeToSymbol(call, node, graph, after, count, symbol, from,
                                                     bytes, offset, kind);
  if (!status) copy_node_set(*node, hip_copy(true, NULL, from, bytes, kind));
  return status;
}

int on_hipGraphMemcpyNodeSetParamsToSymbol(struct call *call, void *node, void *symbol,
                                           const void *from, size_t bytes, size_t offset,
                                           int kind) {
  int status =
      forward_hipGraphMemcpyNodeSetParamsToSymbol(call, node, symbol, from, bytes, offset, kind);
  if (!status) copy_node_set(node, hip_copy(true, NULL, from, bytes, kind));
  return status;
}

int on_hipGraphExecMemcpyNodeSetParamsToSymbol(struct call *call, void *executable, void *node,
                                               void *symbol, const void *from, size_t bytes,
                                               size_t offset, int kind) {
  int status = forward_hipGraphExecMemcpyNodeSetParamsToSymbol(call, executable, node, symbol, from,
                                                               bytes, offset, kind);
  if (!status) change_copy(call, executable, node, hip_copy(true, NULL, from, bytes, kind));
  return status;
}

int on_hipGraphAddMemcpyNodeFromSymbol(struct call *call, void **node, void *graph, void *after,
                                       size_t count, void *to, const void *symbol, size_t bytes,
                                       size_t offset, int kind) {
  int status = forward_hipGraphAddMemcpyNodeFromSymbol(call, node, graph, after, count, to, symbol,
                                                       bytes, offset, kind);
  if (!status) copy_node_set(*node, hip_copy(true, to, NULL, bytes, kind));
  return status;
}

int on_hipGraphMemcpyNodeSetParamsFromSymbol(struct call *call, void *node, void *to,
                                             const void *symbol, size_t bytes, size_t offset,
                                             int kind) {
  int status =
      forward_hipGraphMemcpyNodeSetParamsFromSymbol(call, node, to, symbol, bytes, offset, kind);
  if (!status) copy_node_set(node, hip_copy(true, to, NULL, bytes, kind));
  return status;
}

int on_hipGraphExecMemcpyNodeSetParamsFromSymbol(struct call *call, void *executable, void *node,
                                                 void *to, const void *symbol, size_t bytes,
                                                 size_t offset, int kind) {
  int status = forward_hipGraphExecMemcpyNodeSetParamsFromSymbol(call, executable, node, to, symbol,
                                                                 bytes, offset, kind);
  if (!status) change_copy(call, executable, node, hip_copy(true, to, NULL, bytes, kind));
  return status;
}
