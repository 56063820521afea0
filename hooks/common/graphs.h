// What executable graphs hold, so that each run counts their kernels, transfers and memory.
#pragma once

#include "hooks/common/streams.h"

enum graph_node_kind {
  GRAPH_NODE_OTHER,   // nothing that is counted
  GRAPH_NODE_COMMAND, // a kernel or a transfer
  GRAPH_NODE_ALLOCATION,
  GRAPH_NODE_FREE,
  GRAPH_NODE_CHILD,
  GRAPH_NODE_CONDITIONAL, // only the device knows how often its body runs
  GRAPH_NODE_UNREADABLE,
};

struct graph_node {
  enum graph_node_kind kind;
  struct work *work;     // of a command
  bool crosses_devices;  // of a command
  uint64_t bytes;        // of a transfer or an allocation
  uint64_t address;      // of an allocation or a free
  struct device *device; // of an allocation
  void *child;           // the child graph that this node runs
};

// These are gputrace's own calls of the driver.
struct graph_api {
  const struct stream_api *streams;
  int (*list_nodes)(void *graph, void **nodes, size_t *count); // as cuGraphGetNodes
  struct graph_node (*read_node)(const struct call *call, void *node);
};

// Each after a real call that succeeded.
void graph_instantiated(const struct graph_api *api, const struct call *call, void *executable,
                        void *graph);
void graph_updated(const struct graph_api *api, const struct call *call, void *executable,
                   void *graph);
void graph_node_changed(const struct graph_api *api, const struct call *call, void *executable,
                        void *node, struct graph_node now);
void graph_node_enabled(const struct graph_api *api, void *executable, void *node, bool enabled);

// Call before the real call that destroys `executable`.
void graph_forget(const struct graph_api *api, void *executable);

// Replaces stream_command_submitted for the launch of a graph. Events time the graph as a whole, in
// `whole`: the WORK_GRAPH row of its device.
void graph_launch_record(struct stream_command *command, void *executable, struct work *whole);
