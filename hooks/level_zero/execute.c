// Runs of regular lists, on a queue or from an immediate list.

#include "hooks/level_zero/append.h"
#include "hooks/level_zero/collect.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

struct command_queue {
  struct object object;
  bool synchronous;
  uint16_t number;
};

static PER_PROCESS struct registry queues;

ze_result_t on_zeCommandQueueCreate(struct call *call, ze_context_handle_t context,
                                    ze_device_handle_t device, const ze_command_queue_desc_t *desc,
                                    ze_command_queue_handle_t *handle) {
  ze_result_t result = forward_zeCommandQueueCreate(call, context, device, desc, handle);
  if (!result) object_made(call, OBJECT_QUEUE, *handle);
  struct command_queue *queue = result ? NULL : registry_add(&queues, *handle, sizeof *queue);
  if (!queue) return result;
  queue->synchronous = desc && desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  queue->number = next_queue_number();
  gpu_chosen(call, gpu_of(device));
  return result;
}

ze_result_t on_zeCommandQueueDestroy(struct call *call, ze_command_queue_handle_t handle) {
  object_released(OBJECT_QUEUE, handle);
  struct command_queue *queue = registry_remove_begin(&queues, handle);
  ze_result_t result = forward_zeCommandQueueDestroy(call, handle);
  registry_remove_end(&queues, queue, handle, !result);
  return result;
}

// Who executes a list, and what tells of the end.
struct run {
  const void *executor, *marker;
  uint16_t queue_number;
  bool synchronous;
};

static struct recorded *last_with_own_event(const struct recording *recording) {
  for (size_t i = recording->count; i--;)
    if (recording->commands[i].own_event) return &recording->commands[i];
  return NULL;
}

// Reads the timestamps that the coming run would overwrite, and resets our events if the last run
// is done with them. An in-order list waits for each event after it is signalled: a reset before
// that wait would hang the device, and only a later command or the program's wait rules that out.
static void prepare(const struct call *call, struct list *list) {
  struct recording *recording = &list->recording;
  pending_collect(&list->pending, PENDING_LAST_CHANCE);
  for (size_t i = 0; i < recording->count; i++)
    event_stop_borrowing(event_find(call, recording->commands[i].program_event), READ_IF_READY);
  if (pending_abandon(&list->pending, 0, UINT64_MAX))
    return untimed_record_gap(UNTIMED_OVERLAPPING_RUNS);
  const struct recorded *awaited =
      list->in_order && !list->run_is_over ? last_with_own_event(recording) : NULL;
  for (struct recorded *each = recording->commands; each < recording->commands + recording->count;
       each++)
    if (each->own_event_is_set && each != awaited)
      each->own_event_is_set = REAL_zeEventHostReset(each->own_event->handle);
}

static void prepare_all(const struct call *call, uint32_t count, ze_command_list_handle_t *lists) {
  for (uint32_t i = 0; lists && i < count; i++) {
    struct list *list = list_find(call, lists[i]);
    if (list && !list->immediate) prepare(call, list);
  }
}

static uint64_t start_work(struct thread *thread, struct list *list, struct recorded *command,
                           const struct event *event, struct submission submission,
                           uint32_t own_flags) {
  replayed_record(command->work, 1, command->bytes, command->crosses_devices);
  if (command->timing.is_drawn) budget_apply(thread, command->timing.draw, &submission);
  if (command->untimed == UNTIMED_BY_CHOICE) return 0;
  if (command->untimed || (!command->own_event && !event))
    return list_add_untimed(list, &submission, command->untimed ?: UNTIMED_FOREIGN_EVENT);
  struct pending pending = {submission, command->own_event, .count = 1, .flags = own_flags};
  if (!command->own_event) {
    pending.timer = command->program_event;
    pending.flags = borrowed_flags(list, event_is_stale(event, list));
  } else if (command->own_event_is_set) {
    pending.flags |= TIMER_NEEDS_WAIT;
  }
  command->own_event_is_set = command->own_event;
  return pending_add(&list->pending, &pending);
}

static void start(const struct call *call, struct list *list, struct run run, profile_ref site) {
  struct recording *recording = &list->recording;
  list->queued_tick = call->start + call->ticks;
  list->executor = run.executor;
  list->marker = run.marker;
  list->pending.row = run.queue_number;
  list->run_is_over = false;
  recording->has_run = true;
  extras_count(&recording->extras);
  const struct recorded *last = last_with_own_event(recording);
  for (size_t i = 0; i < recording->count; i++) {
    struct recorded *command = &recording->commands[i];
    struct event *event = event_find(call, command->program_event);
    // An earlier command of this same run may be relying on it, and its signal is still to come.
    event_stop_borrowing(event, READ_NOTHING);
    struct signal signal = {list, .follows_all = command->follows_all};
    if (command->work) {
      struct submission submission = {.work = command->work,
                                      .bytes = command->bytes,
                                      .tick = call->start,
                                      .site = site,
                                      .range = call->thread->range};
      signal.number = start_work(call->thread, list, command, event, submission,
                                 TIMER_RECORDED | (command == last ? TIMER_LAST : 0));
      signal.times_it = !command->untimed && !command->own_event;
    }
    if (event && !command->resets) event_note_signal(event, call, signal);
  }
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
  if (run.synchronous) synchronous_launch_record(call, site);
}

ze_result_t on_zeCommandQueueExecuteCommandLists(struct call *call,
                                                 ze_command_queue_handle_t handle, uint32_t count,
                                                 ze_command_list_handle_t *lists,
                                                 ze_fence_handle_t fence) {
  prepare_all(call, count, lists);
  const struct command_queue *queue = registry_find(&queues, call->thread, handle);
  if (queue && queue->synchronous) call_may_block(call, CAUSE_WAITING);
  ze_result_t result = forward_zeCommandQueueExecuteCommandLists(call, handle, count, lists, fence);
  if (result) return result;
  start_all(call, count, lists,
            (struct run){handle, fence, queue ? queue->number : 0, queue && queue->synchronous});
  if (queue && queue->synchronous)
    lists_collect_after_wait((struct finished){handle, 0, call->start + call->ticks});
  return result;
}

static ze_result_t end_append(struct append *append, ze_result_t result, uint32_t count,
                              ze_command_list_handle_t *lists) {
  struct list *executor = append->list;
  if (!result && !append_was_captured(append)) {
    if (executor) executor->reaches_others = true;
    uint16_t number = executor ? executor->pending.row : 0;
    start_all(
        append->call, count, lists,
        (struct run){append->handle, append->signal, number, executor && executor->synchronous});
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
