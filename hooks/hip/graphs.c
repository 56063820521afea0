// The calls that make, update and run graphs.
#include "hooks/hip/nodes.h"
#include "hooks/hip/streams.h"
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
