// The capture and launch of graphs.

#include "hooks/level_zero/append.h"
#include "hooks/level_zero/capture.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

static ze_result_t begin(const struct call *call, ze_command_list_handle_t handle,
                         ze_result_t result) {
  if (!result) capture_begin(list_find(call, handle));
  return result;
}

ze_result_t on_zeCommandListBeginGraphCaptureExt(struct call *call, ze_command_list_handle_t list,
                                                 void *next) {
  return begin(call, list, forward_zeCommandListBeginGraphCaptureExt(call, list, next));
}

ze_result_t on_zeCommandListBeginCaptureIntoGraphExt(struct call *call,
                                                     ze_command_list_handle_t list, void *graph,
                                                     void *next) {
  return begin(call, list, forward_zeCommandListBeginCaptureIntoGraphExt(call, list, graph, next));
}

// Drivers differ in the order of the last two parameters.
ze_result_t on_zeCommandListEndGraphCaptureExt(struct call *call, ze_command_list_handle_t handle,
                                               void *second, void *third) {
  struct list *list = list_find(call, handle);
  bool was_capturing = list && list_is_capturing(list);
  ze_result_t result = forward_zeCommandListEndGraphCaptureExt(call, handle, second, third);
  // A graph that is of no use gives an error, but its capture has ended all the same.
  if (!result || (was_capturing && !list_is_capturing(list))) capture_end(list);
  return result;
}

ze_result_t on_zeCommandListAppendGraphExt(struct call *call, ze_command_list_handle_t list,
                                           void *graph, void *next, SIGNAL_AND_WAITS) {
  struct append append = operation_begin(call, list, signal, wait_count, waits);
  ze_result_t result =
      forward_zeCommandListAppendGraphExt(call, list, graph, next, signal, wait_count, waits);
  if (!result && !append_was_captured(&append)) {
    replay_record(call);
    counter_add(&level_zero_api, COUNTER_GRAPH_LAUNCHES, 1);
    GAP_RECORD_ONCE("level_zero_graph",
                    "launches of captured graphs are counted, but not the commands inside them");
  }
  return operation_end(&append, result, OPERATION_PLAIN);
}
