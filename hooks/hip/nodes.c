#include "hooks/hip/nodes.h"

#include <stdlib.h>

#include "hooks/hip/copies.h"
#include "hooks/hip/kernels.h"

// hipMemAllocNodeParams
struct allocation_node {
  int type, handle_types, location_type, ordinal;
  uint64_t unused[11];
  size_t bytes;
  uint64_t address;
};

static PER_PROCESS struct shared_map copies; // of struct stream_transfer, by node

// Early versions of HIP 5 number the types from 1. An empty node of our own tells which these are.
static int first_type(void) {
  static atomic_int empty_type;
  void *graph, *node;
  if (!empty_type && !HIP(hipGraphCreate, &graph, 0)) {
    int type = 0;
    if (!HIP(hipGraphAddEmptyNode, &node, graph, NULL, 0UL)) HIP(hipGraphNodeGetType, node, &type);
    HIP(hipGraphDestroy, graph);
    empty_type = type;
  }
  return empty_type - NODE_EMPTY;
}

// Negative if it is not known.
static int type_of(void *node) {
  int type, first = first_type();
  if (first < 0 || HIP(hipGraphNodeGetType, node, &type)) return -1;
  return first && type - first > NODE_EMPTY + 2 ? NODE_COPY
                                                : type - first; // their last three are copies
}

static int list_nodes(void *graph, void **nodes, size_t *count) {
  return HIP(hipGraphGetNodes, graph, nodes, count);
}

void copy_node_set(void *node, struct stream_transfer described) {
  struct stream_transfer *kept = node ? malloc(sizeof *kept) : NULL;
  if (kept) *kept = described;
  free(shared_map_swap(&copies, (uintptr_t)node, kept));
}

void copy_node_forget(void *node) { free(shared_map_swap(&copies, (uintptr_t)node, NULL)); }

void copy_captured(void *stream, struct stream_transfer described) {
  int state = 0;
  uint64_t id;
  void *graph, **last = NULL;
  size_t count = 0;
  if (!HIP(hipStreamGetCaptureInfo_v2, stream, &state, &id, &graph, &last, &count) && count == 1)
    copy_node_set(*last, described);
}

static void *child_of(void *node) {
  void *child;
  return node && type_of(node) == NODE_CHILD && !HIP(hipGraphChildGraphNodeGetGraph, node, &child)
             ? child
             : NULL;
}

void copy_nodes_mirror(void *clone, void *graph) {
  size_t count = 0;
  if (!clone || clone == graph || list_nodes(clone, NULL, &count) || !count) return;
  void **nodes = calloc(2 * count, sizeof *nodes);
  if (!nodes) return;
  void **originals = nodes + count;
  if (graph) list_nodes(graph, originals, &(size_t){count});
  if (list_nodes(clone, nodes, &count)) count = 0;
  for (size_t i = 0; i < count; i++) {
    const struct stream_transfer *noted = shared_map_get(&copies, (uintptr_t)originals[i]);
    if (noted)
      copy_node_set(nodes[i], *noted);
    else
      copy_node_forget(nodes[i]);
    copy_nodes_mirror(child_of(nodes[i]), child_of(originals[i]));
  }
  free(nodes);
}

struct graph_node hip_kernel_node(const struct call *call, const struct hip_kernel_node *kernel) {
  struct launch_shape shape = hip_shape(kernel->grid, kernel->block);
  return (struct graph_node){GRAPH_NODE_COMMAND,
                             .work = hip_kernel_work(call->thread, hip_gpu_of(call, NULL),
                                                     kernel->function, false, &shape)};
}

struct graph_node hip_transfer_node(const struct call *call, struct stream_transfer described) {
  if (!described.transfer.bytes) return (struct graph_node){.kind = GRAPH_NODE_OTHER};
  return (struct graph_node){GRAPH_NODE_COMMAND,
                             hip_transfer_row(hip_gpu_of(call, NULL), described.kind),
                             described.transfer.crosses_devices, .bytes = described.transfer.bytes};
}

struct graph_node hip_fill_node(const struct call *call, const struct hip_fill_node *fill) {
  return hip_transfer_node(
      call, hip_fill(true, fill->to, fill->width * (fill->height ?: 1) * fill->element_bytes));
}

static struct graph_node read_node(const struct call *call, void *node) {
  const struct stream_transfer *copy = shared_map_get(&copies, (uintptr_t)node);
  struct hip_kernel_node kernel;
  struct hip_fill_node fill;
  struct allocation_node memory;
  switch (type_of(node)) {
  case -1: break;
  case NODE_KERNEL:
    if (HIP(hipGraphKernelNodeGetParams, node, &kernel)) break;
    return hip_kernel_node(call, &kernel);
  case NODE_COPY:
  case NODE_FROM_SYMBOL:
  case NODE_TO_SYMBOL:
    if (!copy) break;
    return hip_transfer_node(call, *copy);
  case NODE_FILL:
    if (HIP(hipGraphMemsetNodeGetParams, node, &fill)) break;
    return hip_fill_node(call, &fill);
  case NODE_CHILD: return (struct graph_node){GRAPH_NODE_CHILD, .child = child_of(node)};
  case NODE_ALLOCATION:
    if (HIP(hipGraphMemAllocNodeGetParams, node, &memory)) break;
    return (struct graph_node){GRAPH_NODE_ALLOCATION, .bytes = memory.bytes,
                               .address = memory.address,
                               .device = hip_gpu_at(memory.ordinal)->device};
  case NODE_FREE:
    if (HIP(hipGraphMemFreeNodeGetParams, node, &memory.address)) break;
    return (struct graph_node){GRAPH_NODE_FREE, .address = memory.address};
  default: return (struct graph_node){.kind = GRAPH_NODE_OTHER};
  }
  return (struct graph_node){.kind = GRAPH_NODE_UNREADABLE};
}

const struct graph_api hip_graphs = {&hip_streams, list_nodes, read_node};
