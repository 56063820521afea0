// Reads CUDA's graphs for hooks/common/graphs.h.
#pragma once

#include "hooks/common/graphs.h"
#include "hooks/cuda/transfers.h"

extern const struct graph_api cuda_graphs;

// What a node is with these parameters. `context` may be NULL for the current one.
struct graph_node kernel_node(const struct call *call, const CUDA_KERNEL_NODE_PARAMS *kernel);
struct graph_node old_kernel_node(const struct call *call,
                                  const CUDA_KERNEL_NODE_PARAMS_v1 *kernel);
struct graph_node copy_node(const struct call *call, const CUDA_MEMCPY3D *copy, CUcontext context);
struct graph_node fill_node(const struct call *call, const CUDA_MEMSET_NODE_PARAMS *parameters);
struct graph_node any_node(const struct call *call, const CUgraphNodeParams *parameters);

static inline struct graph_node child_node(CUgraph graph) {
  return (struct graph_node){GRAPH_NODE_CHILD, .child = graph};
}
