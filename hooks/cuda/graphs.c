#include "hooks/cuda/graphs.h"

#include <string.h>

#include "hooks/cuda/kernels.h"

static struct gpu *gpu_of(const struct call *call, CUcontext context) {
  return context && !only_gpu ? gpu_of_context(context) : gpu_current(call);
}

struct graph_node kernel_node(const struct call *call, const CUDA_KERNEL_NODE_PARAMS *kernel) {
  struct launch_shape shape = {{kernel->gridDimX, kernel->gridDimY, kernel->gridDimZ},
                               {kernel->blockDimX, kernel->blockDimY, kernel->blockDimZ}};
  CUfunction handle = kernel->func ?: (CUfunction)kernel->kern;
  if (!handle) return (struct graph_node){.kind = GRAPH_NODE_UNREADABLE};
  // The context counts only for a CUkernel, and may be anything otherwise.
  struct gpu *gpu = gpu_of(call, kernel->func ? NULL : kernel->ctx);
  return (struct graph_node){GRAPH_NODE_COMMAND,
                             .work = kernel_work(call->thread, gpu, handle, &shape)};
}

struct graph_node old_kernel_node(const struct call *call,
                                  const CUDA_KERNEL_NODE_PARAMS_v1 *kernel) {
  CUDA_KERNEL_NODE_PARAMS longer = {0};
  memcpy(&longer, kernel, sizeof *kernel);
  return kernel_node(call, &longer);
}

static struct graph_node transfer_node(struct gpu *gpu, struct stream_transfer described) {
  return (struct graph_node){GRAPH_NODE_COMMAND, gpu_transfer_row(gpu, described.kind),
                             described.transfer.crosses_devices, .bytes = described.transfer.bytes};
}

struct graph_node copy_node(const struct call *call, const CUDA_MEMCPY3D *copy, CUcontext context) {
  return transfer_node(gpu_of(call, context), copy_3d(true, copy));
}

struct graph_node fill_node(const struct call *call, const CUDA_MEMSET_NODE_PARAMS *parameters) {
  uint64_t elements = parameters->width * (parameters->height ?: 1);
  return transfer_node(gpu_current(call),
                       fill(parameters->dst, elements * parameters->elementSize));
}

struct graph_node any_node(const struct call *call, const CUgraphNodeParams *parameters) {
  union {
    CUDA_KERNEL_NODE_PARAMS kernel;
    CUDA_MEMSET_NODE_PARAMS fill;
  } older; // the newer structures start as these do
  memcpy(&older, parameters->reserved1, sizeof older);
  switch (parameters->type) {
  case CU_GRAPH_NODE_TYPE_KERNEL: return kernel_node(call, &older.kernel);
  case CU_GRAPH_NODE_TYPE_MEMSET: return fill_node(call, &older.fill);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    return copy_node(call, &parameters->memcpy.copyParams, parameters->memcpy.copyCtx);
  case CU_GRAPH_NODE_TYPE_GRAPH: return child_node(parameters->graph.graph);
  default: return (struct graph_node){.kind = GRAPH_NODE_OTHER};
  }
}

static struct graph_node read_node(const struct call *call, void *node) {
  union {
    CUDA_KERNEL_NODE_PARAMS kernel;
    CUDA_KERNEL_NODE_PARAMS_v1 old_kernel;
    CUDA_MEMCPY3D copy;
    CUDA_MEMSET_NODE_PARAMS fill;
    CUDA_MEM_ALLOC_NODE_PARAMS memory;
    CUdeviceptr address;
    CUgraph child;
  } read;
  memset(&read, 0, sizeof read);
  CUgraphNodeType type;
  if (DRIVER(cuGraphNodeGetType, node, &type))
    return (struct graph_node){.kind = GRAPH_NODE_UNREADABLE};
  switch (type) {
  case CU_GRAPH_NODE_TYPE_KERNEL:
    if (DRIVER(cuGraphKernelNodeGetParams_v2, node, &read.kernel) &&
        DRIVER(cuGraphKernelNodeGetParams, node, &read.old_kernel))
      break;
    return kernel_node(call, &read.kernel);
  case CU_GRAPH_NODE_TYPE_MEMCPY:
    if (DRIVER(cuGraphMemcpyNodeGetParams, node, &read.copy)) break;
    return copy_node(call, &read.copy, NULL);
  case CU_GRAPH_NODE_TYPE_MEMSET:
    if (DRIVER(cuGraphMemsetNodeGetParams, node, &read.fill)) break;
    return fill_node(call, &read.fill);
  case CU_GRAPH_NODE_TYPE_GRAPH:
    if (DRIVER(cuGraphChildGraphNodeGetGraph, node, &read.child)) break;
    return child_node(read.child);
  case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    if (DRIVER(cuGraphMemAllocNodeGetParams, node, &read.memory)) break;
    return (struct graph_node){GRAPH_NODE_ALLOCATION, .bytes = read.memory.bytesize,
                               .address = read.memory.dptr,
                               .device = cuda_device(read.memory.poolProps.location.id)};
  case CU_GRAPH_NODE_TYPE_MEM_FREE:
    if (DRIVER(cuGraphMemFreeNodeGetParams, node, &read.address)) break;
    return (struct graph_node){GRAPH_NODE_FREE, .address = read.address};
  case CU_GRAPH_NODE_TYPE_CONDITIONAL:
    cupti_before_conditional_node();
    return (struct graph_node){.kind = GRAPH_NODE_CONDITIONAL};
  default: return (struct graph_node){.kind = GRAPH_NODE_OTHER};
  }
  return (struct graph_node){.kind = GRAPH_NODE_UNREADABLE};
}

static int list_nodes(void *graph, void **nodes, size_t *count) {
  return DRIVER(cuGraphGetNodes, graph, (CUgraphNode *)nodes, count);
}

const struct graph_api cuda_graphs = {&cuda_streams, list_nodes, read_node};
