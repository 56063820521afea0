// Reads the nodes of a graph. HIP cannot be asked what a linear copy's node does, so each copy is
// noted as its node is made.
#pragma once

#include "hooks/common/graphs.h"
#include "hooks/hip/vendor.h"

extern const struct graph_api hip_graphs;

struct graph_node hip_kernel_node(const struct call *call, const struct hip_kernel_node *kernel);
struct graph_node hip_fill_node(const struct call *call, const struct hip_fill_node *fill);
struct graph_node hip_transfer_node(const struct call *call, struct stream_transfer described);

void copy_node_set(void *node, struct stream_transfer described);
void copy_node_forget(void *node);
// After the real call that put the copy into the stream's capture.
void copy_captured(void *stream, struct stream_transfer described);
// Gives the clone's nodes the notes of the graph's. With a NULL graph, it forgets theirs.
void copy_nodes_mirror(void *clone, void *graph);
