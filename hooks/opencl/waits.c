// Waits for the device, barriers and user events. The commands that a wait covered are in the
// profile when it returns.

#include "hooks/common/handler.h"
#include "hooks/opencl/queues.h"

void queue_collect_after_wait(struct opencl_queue *queue, uint64_t finished_below) {
  pending_finished_below(&queue->pending, finished_below);
  pending_collect(&queue->pending, PENDING_AFTER_WAIT);
  if (queue->waits_for_others) pending_collect_all(&opencl_events, PENDING_AFTER_WAIT);
}

cl_int on_clFinish(struct call *call, cl_command_queue handle) {
  call_may_block(call, CAUSE_WAITING);
  struct opencl_queue *queue = queue_find(call->thread, handle);
  uint64_t next = queue ? pending_next(&queue->pending) : 0;
  cl_int status = forward_clFinish(call, handle);
  if (status) return status;
  wait_record(call);
  if (queue) queue_collect_after_wait(queue, next);
  return status;
}

// Most drivers can just be asked, which is cheaper than searching for the event.
uint64_t queue_covered_by(struct opencl_queue *queue, cl_event event) {
  uint64_t number = 0;
  if (queue->pending.asking_may_block && queue->pending.in_order)
    pending_search(&queue->pending, event, &number);
  return number + 1;
}

cl_int on_clWaitForEvents(struct call *call, cl_uint count, const cl_event *events) {
  call_may_block(call, CAUSE_WAITING);
  cl_int status = forward_clWaitForEvents(call, count, events);
  if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    pending_collect_all(&opencl_events, PENDING_AFTER_WAIT);
  if (status) return status;
  wait_record(call);
  const struct opencl_queue *previous = NULL;
  for (cl_uint i = count; i--;) {
    struct opencl_queue *queue = queue_of_event(call->thread, events[i]);
    if (queue && queue != previous)
      queue_collect_after_wait(queue, queue_covered_by(queue, events[i]));
    previous = queue;
  }
  return status;
}

static void barrier_queued(const struct call *call, cl_command_queue queue, bool waits_for_events,
                           const cl_event *event) {
  counter_add(&opencl_api, COUNTER_QUEUED_BARRIERS, 1);
  opencl_command_queued(call, queue, waits_for_events, event);
}

ON_SUCCESS(clEnqueueBarrier, barrier_queued(call, command_queue, false, NULL))
ON_SUCCESS(clEnqueueWaitForEvents, barrier_queued(call, command_queue, event_list, NULL))
ON_SUCCESS(clEnqueueBarrierWithWaitList,
           barrier_queued(call, command_queue, event_wait_list, event))

ON(clCreateUserEvent) {
  cl_event event = FORWARD_UNCHANGED(clCreateUserEvent);
  if (event) user_event_made(call, event);
  object_made(call, OBJECT_EVENT, event);
  return event;
}

ON_SUCCESS(clSetUserEventStatus, counter_add(&opencl_api, COUNTER_EVENT_SIGNALS, 1),
           user_event_set(event))
