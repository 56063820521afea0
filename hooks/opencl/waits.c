// Waits for the device. What one covered is in the profile when it returns.

#include "hooks/opencl/queues.h"

void queue_collect_after_wait(struct queue *queue, uint64_t finished_below) {
  pending_finished_below(&queue->pending, finished_below);
  pending_collect(&queue->pending, PENDING_AFTER_WAIT);
  if (queue->waits_for_others) pending_collect_all(&opencl_events, PENDING_AFTER_WAIT);
}

cl_int on_clFinish(struct call *call, cl_command_queue handle) {
  struct queue *queue = queue_find(call->thread, handle);
  uint64_t next = queue ? pending_next(&queue->pending) : 0;
  cl_int status = forward_clFinish(call, handle);
  if (status) return status;
  wait_record(call);
  if (queue) queue_collect_after_wait(queue, next);
  return status;
}

// Most drivers can just be asked, which is cheaper than searching for the event.
uint64_t queue_covered_by(struct queue *queue, cl_event event) {
  uint64_t number = 0;
  if (queue->pending.asking_may_block && queue->pending.in_order)
    pending_search(&queue->pending, event, &number);
  return number + 1;
}

cl_int on_clWaitForEvents(struct call *call, cl_uint count, const cl_event *events) {
  cl_int status = forward_clWaitForEvents(call, count, events);
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    pending_collect_all(&opencl_events, PENDING_AFTER_WAIT);
  if (status) return status;
  wait_record(call);
  const struct queue *previous = NULL;
  for (cl_uint i = count; i--;) {
    struct queue *queue = queue_of_event(call->thread, events[i]);
    if (queue && queue != previous)
      queue_collect_after_wait(queue, queue_covered_by(queue, events[i]));
    previous = queue;
  }
  return status;
}
