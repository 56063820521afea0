#include "hooks/level_zero/collect.h"

#include "level_zero_functions.h"
#include "preload/options.h"
#include "preload/record/gaps.h"

static struct list *list_of(struct pending_queue *queue) {
  return (struct list *)((char *)queue - offsetof(struct list, pending));
}

static void push(struct own_event *_Atomic *chain, struct own_event *event) {
  event->next = atomic_load_explicit(chain, memory_order_relaxed);
  while (!atomic_compare_exchange_weak(chain, &event->next, event)) continue;
}

HOT_PATH static enum pending_state read_timer(struct pending_queue *queue,
                                              const struct pending *command, bool finished,
                                              struct completion *completion) {
  if (!finished && command->flags & TIMER_NEEDS_WAIT) return PENDING_UNKNOWN;
  struct list *list = list_of(queue);
  struct own_event *own = command->flags & TIMER_BORROWED ? NULL : command->timer;
  ze_event_handle_t event = own ? own->handle : command->timer;
  ze_kernel_timestamp_result_t stamps;
  ze_result_t result = REAL_zeEventQueryKernelTimestamp(event, &stamps);
  if (LIKELY(!result))
    timer_convert(&list->gpu->timer, &list->timer_state, stamps.global, completion);
  else if (!finished && (result == ZE_RESULT_NOT_READY || REAL_zeEventQueryStatus(event)))
    return PENDING_RUNNING;
  else
    untimed_record_gap(UNTIMED_NO_TIMESTAMP);
  if (command->flags & TIMER_LAST) list->run_is_over = finished;
  if (own && !(command->flags & TIMER_RECORDED)) {
    REAL_zeEventHostReset(event);
    push(&list->read_events, own);
  }
  return PENDING_FINISHED;
}

static void abandon_timer(struct pending_queue *queue, const struct pending *command) {
  if (!(command->flags & (TIMER_BORROWED | TIMER_RECORDED)))
    push(&list_of(queue)->abandoned_events, command->timer);
}

const struct pending_source level_zero_timers = {
    .read = read_timer, .abandon = abandon_timer, .poll_every = 32};

OUT_OF_LINE uint64_t list_add_untimed(struct list *list, const struct submission *submission,
                                      enum untimed reason) {
  if (!options.device_time) return 0;
  untimed_record_gap(reason);
  if (!list || reason == UNTIMED_PREFETCH) return 0; // no figure depends on the end of a prefetch
  return pending_add(&list->pending, &(struct pending){*submission, .count = 1});
}

static void collect(struct list *list, const struct finished *finished) {
  // In this order: a submitting thread stores the tick before it adds the command.
  uint64_t next = pending_next(&list->pending), tick = list->queued_tick;
  const void *subject = finished->subject;
  bool matches = subject == list->executor || subject == list->marker ||
                 subject == list->gpu->handle || subject == list->gpu->parent;
  if (subject && matches && tick >= finished->from_tick && tick <= finished->before_tick)
    pending_finished_below(&list->pending, next);
  pending_collect(&list->pending, PENDING_AFTER_WAIT);
}

void lists_collect_after_wait(struct finished finished) {
  for (struct pending_queue *queue = NULL; (queue = pending_next_busy(&level_zero_timers, queue));)
    collect(list_of(queue), &finished);
}

void list_collect_after_wait(struct list *list, struct finished finished) {
  if (list && list->immediate && !atomic_load_explicit(&list->reaches_others, memory_order_relaxed))
    collect(list, &finished);
  else
    lists_collect_after_wait(finished);
}

OUT_OF_LINE void list_has_finished(struct list *list) {
  list_collect_after_wait(list, (struct finished){list->executor, 0, UINT64_MAX});
}

size_t lists_collect_at_exit(void) {
  size_t remaining = pending_collect_all(&level_zero_timers, PENDING_LAST_CHANCE);
  for (struct pending_queue *queue = NULL;
       !remaining && (queue = pending_next_busy(&level_zero_timers, queue));)
    if (pending_has_untimed(queue))
      GAP_RECORD_ONCE("level_zero_end_not_seen",
                      "no wait covered some untimed commands, so they count as submitted but not "
                      "as executed; wait for their list or queue before exiting");
  return remaining;
}
