// Waits for the device. What one covered is in the profile when it returns.

#include "hooks/level_zero/collect.h"
#include "hooks/level_zero/events.h"
#include "level_zero_functions.h"

// A wait that times out has still waited, but one with no time to wait only asked.
static bool count_wait(struct call *call, ze_result_t result, uint64_t timeout) {
  if (!result || (result == ZE_RESULT_NOT_READY && timeout)) wait_record(call);
  return !result;
}

static void has_finished(const struct call *call, const void *subject) {
  lists_collect_after_wait((struct finished){subject, 0, call->start});
}

static void event_has_finished(const struct call *call, ze_event_handle_t handle) {
  struct event *event = event_find(call, handle);
  struct list *list = event ? event->list : NULL;
  uint64_t number = list ? event->number : 0, covers_below = list ? event->covers_below : 0;
  // It tells nothing of a run that it marked before its latest signal, nor of a later signal.
  uint64_t tick = event ? event->tick : UINT64_MAX;
  if (tick > call->start) number = covers_below = 0;
  if (covers_below) pending_finished_below(&list->pending, covers_below);
  for (uint64_t i = 0; !covers_below && i < number && i <= event->batched; i++)
    pending_collect_one(&list->pending, number - i, true);
  list_collect_after_wait(list, (struct finished){handle, tick, call->start});
  if (covers_below && list->immediate && list->reaches_others)
    lists_collect_after_wait((struct finished){list->executor, 0, tick});
}

ze_result_t on_zeCommandListHostSynchronize(struct call *call, ze_command_list_handle_t handle,
                                            uint64_t timeout) {
  struct list *list = list_find(call, handle);
  uint64_t next = list && list->immediate ? pending_next(&list->pending) : 0;
  if (timeout) call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeCommandListHostSynchronize(call, handle, timeout);
  if (!count_wait(call, result, timeout)) return result;
  if (list) pending_finished_below(&list->pending, next);
  list_collect_after_wait(list, (struct finished){handle, 0, call->start});
  return result;
}

ze_result_t on_zeCommandQueueSynchronize(struct call *call, ze_command_queue_handle_t queue,
                                         uint64_t timeout) {
  if (timeout) call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeCommandQueueSynchronize(call, queue, timeout);
  if (count_wait(call, result, timeout)) has_finished(call, queue);
  return result;
}

ze_result_t on_zeDeviceSynchronize(struct call *call, ze_device_handle_t device) {
  call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeDeviceSynchronize(call, device);
  if (count_wait(call, result, UINT64_MAX)) has_finished(call, device);
  return result;
}

ze_result_t on_zeFenceHostSynchronize(struct call *call, ze_fence_handle_t fence,
                                      uint64_t timeout) {
  if (timeout) call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeFenceHostSynchronize(call, fence, timeout);
  if (count_wait(call, result, timeout)) has_finished(call, fence);
  return result;
}

ze_result_t on_zeFenceQueryStatus(struct call *call, ze_fence_handle_t fence) {
  ze_result_t result = forward_zeFenceQueryStatus(call, fence);
  if (!result) has_finished(call, fence);
  return result;
}

ze_result_t on_zeEventHostSynchronize(struct call *call, ze_event_handle_t event,
                                      uint64_t timeout) {
  if (timeout) call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeEventHostSynchronize(call, event, timeout);
  if (count_wait(call, result, timeout)) event_has_finished(call, event);
  return result;
}

ze_result_t on_zeEventQueryStatus(struct call *call, ze_event_handle_t event) {
  ze_result_t result = forward_zeEventQueryStatus(call, event);
  if (!result) event_has_finished(call, event);
  return result;
}

ze_result_t on_zeEventQueryKernelTimestamp(struct call *call, ze_event_handle_t event,
                                           ze_kernel_timestamp_result_t *stamps) {
  ze_result_t result = forward_zeEventQueryKernelTimestamp(call, event, stamps);
  const struct event *known = result ? NULL : event_find(call, event);
  if (known && known->is_borrowed) event_has_finished(call, event);
  return result;
}
