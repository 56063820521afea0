// Runs of regular lists, on a queue or from an immediate list.

#include "hooks/level_zero/append.h"
#include "hooks/level_zero/pending.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

struct queue {
  struct object object;
  bool synchronous;
  uint16_t number;
};

static PER_PROCESS struct registry queues;

ze_result_t on_zeCommandQueueCreate(struct call *call, ze_context_handle_t context,
                                    ze_device_handle_t device, const ze_command_queue_desc_t *desc,
                                    ze_command_queue_handle_t *handle) {
  ze_result_t result = forward_zeCommandQueueCreate(call, context, device, desc, handle);
  struct queue *queue = result ? NULL : registry_add(&queues, *handle, sizeof *queue);
  if (!queue) return result;
  queue->synchronous = desc && desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  queue->number = next_queue_number();
  return result;
}

ze_result_t on_zeCommandQueueDestroy(struct call *call, ze_command_queue_handle_t handle) {
  struct queue *queue = registry_withdraw(&queues, handle);
  ze_result_t result = forward_zeCommandQueueDestroy(call, handle);
  registry_conclude(&queues, queue, handle, !result);
  return result;
}

// Reads the timestamps that the coming run would overwrite.
static void prepare(const struct call *call, struct list *list) {
  if (pending_poll(list)) {
    lock_take(&list->lock);
    list->overlapped = list->first_pending;
    for (struct command *command = list->first_pending; command; command = command->next)
      command->queued_tick = UINT64_MAX; // no wait that has begun covers the coming run
    lock_drop(&list->lock);
  }
  for (struct command *command = list->recording.first; command; command = command->next_recorded) {
    struct event *event = event_find(call, command->program_event);
    if (event) pending_release_event(event, &nothing_finished);
  }
}

static void prepare_all(const struct call *call, uint32_t count, ze_command_list_handle_t *lists) {
  for (uint32_t i = 0; lists && i < count; i++) {
    struct list *list = list_find(call, lists[i]);
    if (list && !list->immediate) prepare(call, list);
  }
}

static void start_command(const struct call *call, struct list *list, struct command *command,
                          profile_ref site) {
  struct event *event = event_find(call, command->program_event);
  // An earlier command of this same run may be relying on it, and its signal is still to come.
  if (event) pending_release_event(event, NULL);
  bool stale = event && !command->resets && event_note_signal(event, call, NULL);
  struct submission submission = {command->submission.work, command->submission.bytes, call->start,
                                  .site = site};
  if (!submission.work) return;
  replayed_record(submission.work, 1, submission.bytes, command->crosses_devices);
  bool borrows = command->timed_by == command->program_event;
  if (command->untimed || (borrows && !event)) {
    pending_add_untimed(list, &submission, command->untimed ?: UNTIMED_FOREIGN_EVENT,
                        stale ? NULL : command->program_event);
    return;
  }
  lock_take(&list->lock);
  if (command->pending) pending_abandon(list, command, UNTIMED_OVERLAPPING_RUNS);
  command->submission = submission;
  command->queued_tick = call->start + call->ticks;
  command->may_be_stale = borrows && stale;
  pending_add(list, command, borrows ? event : NULL);
  pending_unlock(list);
}

static void start(const struct call *call, struct list *list, struct run run, profile_ref site) {
  lock_take(&list->lock);
  list->run = run;
  list->overlapped = list->first_pending;
  lock_drop(&list->lock);
  list->recording.has_run = true;
  extras_count(&list->recording.extras);
  for (struct command *command = list->recording.first; command; command = command->next_recorded)
    start_command(call, list, command, site);
}

static void start_all(struct call *call, uint32_t count, ze_command_list_handle_t *lists,
                      struct run run) {
  profile_ref site = 0;
  bool counted = false;
  for (uint32_t i = 0; i < count; i++) {
    struct list *list = list_find(call, lists[i]);
    if (!list) {
      GAP_RECORD_ONCE("level_zero_unknown_run",
                      "runs of a list whose creation was not seen are not counted");
    } else if (!list->immediate) {
      if (!counted && list->recording.has_work) site = replay_record(call);
      counted |= list->recording.has_work;
      start(call, list, run, site);
    }
  }
}

ze_result_t on_zeCommandQueueExecuteCommandLists(struct call *call,
                                                 ze_command_queue_handle_t handle, uint32_t count,
                                                 ze_command_list_handle_t *lists,
                                                 ze_fence_handle_t fence) {
  prepare_all(call, count, lists);
  ze_result_t result = forward_zeCommandQueueExecuteCommandLists(call, handle, count, lists, fence);
  if (result) return result;
  const struct queue *queue = registry_find(&queues, call->thread, handle);
  start_all(call, count, lists, (struct run){handle, fence, queue ? queue->number : 0});
  if (queue && queue->synchronous)
    pending_collect_all(&(struct finished){0, call->start + call->ticks, handle});
  return result;
}

static ze_result_t end_append(struct append *append, ze_result_t result, uint32_t count,
                              ze_command_list_handle_t *lists) {
  struct list *executor = append->list;
  if (!result && !append->captured) {
    if (executor) executor->reaches_others = true;
    uint16_t number = executor ? executor->run.queue_number : 0;
    start_all(append->call, count, lists, (struct run){append->handle, append->signal, number});
  }
  return operation_end(append, result, OPERATION_UNCOUNTED);
}

ze_result_t on_zeCommandListImmediateAppendCommandListsExp(struct call *call,
                                                           ze_command_list_handle_t list,
                                                           uint32_t count, void *lists,
                                                           SIGNAL_AND_WAITS) {
  struct append append = operation_begin(call, list, signal, wait_count, waits);
  prepare_all(call, count, lists);
  ze_result_t result = forward_zeCommandListImmediateAppendCommandListsExp(
      call, list, count, lists, signal, wait_count, waits);
  return end_append(&append, result, count, lists);
}

ze_result_t on_zeCommandListImmediateAppendCommandListsWithParameters(struct call *call,
                                                                      ze_command_list_handle_t list,
                                                                      uint32_t count, void *lists,
                                                                      void *next,
                                                                      SIGNAL_AND_WAITS) {
  struct append append = operation_begin(call, list, signal, wait_count, waits);
  prepare_all(call, count, lists);
  ze_result_t result = forward_zeCommandListImmediateAppendCommandListsWithParameters(
      call, list, count, lists, next, signal, wait_count, waits);
  return end_append(&append, result, count, lists);
}
