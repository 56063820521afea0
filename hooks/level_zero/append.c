#include "hooks/level_zero/append.h"

#include "hooks/level_zero/collect.h"
#include "level_zero_functions.h"

// Bounds our events on a list whose commands never finish.
enum { MOST_TIMED = 1 << 16 };

void append_begin(struct append *append, struct call *call, ze_command_list_handle_t handle,
                  SIGNAL_AND_WAITS) {
  struct list *list = list_find(call, handle);
  struct event *event = event_find(call, signal);
  *append = (struct append){call, handle, list, signal, signal, .event = event};
  if (UNLIKELY(!list)) {
    append->untimed = UNTIMED_UNKNOWN_LIST;
  } else if (list->immediate) {
    if (wait_count) atomic_store_explicit(&list->reaches_others, true, memory_order_relaxed);
    if (UNLIKELY(list->synchronous)) call_may_block(call, CAUSE_WAITING);
    event_stop_borrowing(event, READ_IF_READY);
    if (UNLIKELY(capture_is_open()) && capture_may_take(call, list, event, wait_count, waits)) {
      append->untimed = UNTIMED_DURING_CAPTURE;
      append->may_be_captured = true;
    }
  } else if (list->changeable) {
    append->untimed = UNTIMED_CHANGEABLE_LIST;
  }
}

// Whether a signal right after the command can stand for the command's own, which frees that place
// for our event. Where the driver would refuse the event, the program must get that error.
static bool can_signal_afterwards(const struct list *list, const struct event_traits *traits) {
  return !traits->has_timestamps && (list->in_order || !traits->counter_based) &&
         (list->immediate ? traits->on_immediate : traits->on_regular);
}

static bool make_ready(const struct append *append, struct own_event *event) {
  const struct list *list = append->list;
  if (LIKELY(!list->may_be_in_order)) return true;
  if (list->immediate) return event->stays_plain || own_event_keep_plain(list->event_pool, event);
  // The driver keeps the order by waiting for this event, which the host cannot always reset.
  return !REAL_zeCommandListAppendEventReset(append->handle, event->handle);
}

static enum untimed choose_event(struct append *append) {
  struct list *list = append->list;
  const struct event *event = append->event;
  if ((list->immediate ? pending_count(&list->pending) : list->recording.timed) >= MOST_TIMED)
    return UNTIMED_NO_EVENT;
  if (event && event->traits.has_timestamps && event->traits.host_visible) return TIMED;
  if (append->program_signal && !(event && can_signal_afterwards(list, &event->traits)))
    return UNTIMED_FOREIGN_EVENT;
  struct own_event *own = list_take_event(list);
  if (UNLIKELY(!own)) return UNTIMED_NO_EVENT;
  if (UNLIKELY(!make_ready(append, own))) {
    list_return_event(list, own);
    return UNTIMED_NO_EVENT;
  }
  append->own_event = own;
  append->signal = own->handle;
  return TIMED;
}

void append_time(struct append *append, const struct work *work, uint64_t bytes) {
  if (append->untimed) return;
  append->timing = timing_choose(append->call->thread, work, bytes);
  append->untimed = append->timing.draw.timed ? choose_event(append) : UNTIMED_BY_CHOICE;
}

bool append_retreat(struct append *append, ze_result_t result) {
  // Results below this one tell of the device's state, not of the arguments.
  if (!append->own_event || result < ZE_RESULT_ERROR_UNINITIALIZED) return false;
  list_return_event(append->list, append->own_event);
  append->own_event = NULL;
  append->signal = append->program_signal;
  append->untimed = UNTIMED_NO_EVENT;
  return true;
}

ze_result_t append_failed(struct append *append, ze_result_t result) {
  if (append->own_event) list_return_event(append->list, append->own_event);
  return result;
}

static bool is_recorded(const struct append *append) {
  return append->list && !append->list->immediate;
}

static void record(const struct append *append, struct recorded command) {
  command.own_event = append->own_event;
  command.program_event = append->program_signal;
  command.untimed = append->untimed;
  command.timing = append->timing;
  if (append->timing.is_drawn)
    timing_charge(&append->list->call_means, append->call, append->timing.draw.timed);
  command.follows_all |= append->own_event != NULL;
  list_record(append->list, &command);
}

INLINED void submit(const struct append *append, struct submission submission) {
  const struct call *call = append->call;
  struct list *list = append->list;
  struct signal signal = {list, .batched = append->further_launches,
                          .follows_all = append->own_event};
  if (list)
    atomic_store_explicit(&list->queued_tick, call->start + call->ticks, memory_order_relaxed);
  if (append->timing.is_drawn && list) {
    budget_apply(call->thread, append->timing.draw, &submission);
    timing_charge(&list->call_means, call, append->timing.draw.timed);
  }
  if (append->untimed || !list) {
    if (append->untimed != UNTIMED_BY_CHOICE) {
      struct submission copy = submission; // so that the original can stay in registers
      signal.number = list_add_untimed(list, &copy, append->untimed);
    }
  } else {
    struct pending command = {submission, append->own_event, .count = 1};
    signal.times_it = append->event && !append->own_event;
    if (signal.times_it) {
      command.timer = append->signal;
      command.flags = borrowed_flags(list, event_is_stale(append->event, list));
    }
    signal.number = pending_add(&list->pending, &command);
  }
  if (append->event) event_note_signal(append->event, call, signal);
}

static void finish_append(const struct append *append, struct extras extras) {
  struct list *list = append->list;
  if (is_recorded(append)) {
    list->recording.extras.operations += extras.operations;
    list->recording.extras.barriers += extras.barriers;
    list->recording.extras.signals += extras.signals;
    return;
  }
  if (extras.operations | extras.signals) extras_count(&extras);
  if (list && list->synchronous) list_has_finished(list);
}

// Out of order, only a barrier is sure to come after the command. It also holds back later ones.
static ze_result_t signal_afterwards(const struct append *append) {
  uint64_t start = append->timing.is_drawn ? ticks_now() : 0;
  ze_result_t result =
      append->list->in_order
          ? REAL_zeCommandListAppendSignalEvent(append->handle, append->program_signal)
          : REAL_zeCommandListAppendBarrier(append->handle, append->program_signal, 0, NULL);
  if (start) budget_charge(ticks_now() - start, 1);
  return result;
}

static ze_result_t finish_work(const struct append *append) {
  ze_result_t result = ZE_RESULT_SUCCESS;
  if (append->program_signal && append->own_event) result = signal_afterwards(append);
  finish_append(append, (struct extras){.signals = append->program_signal != NULL});
  return result;
}

static void add_launch(const struct append *append, struct work *kernel) {
  if (is_recorded(append)) return record(append, (struct recorded){.work = kernel});
  struct submission submission = launch_record(append->call, kernel);
  if (append->list && append->list->synchronous)
    synchronous_launch_record(append->call, submission.site);
  submit(append, submission);
}

ze_result_t append_launch(struct append *append, struct work *kernel) {
  if (append_was_captured(append)) return ZE_RESULT_SUCCESS;
  add_launch(append, kernel);
  return finish_work(append);
}

void append_further_launch(struct append *append, struct work *kernel) {
  if (append_was_captured(append)) return;
  add_launch(&(struct append){append->call, .list = append->list, .signal = append->signal,
                              .untimed = append->untimed},
             kernel);
  append->further_launches++;
  append->call->ticks = 0;
}

ze_result_t append_transfer(struct append *append, struct transfer *transfer) {
  if (append_was_captured(append)) return ZE_RESULT_SUCCESS;
  if (is_recorded(append)) {
    record(append, (struct recorded){transfer->work, transfer->bytes,
                                     .crosses_devices = transfer->crosses_devices});
  } else {
    transfer->blocking = append->list && append->list->synchronous;
    submit(append, transfer_record(append->call, transfer));
  }
  return finish_work(append);
}

struct append operation_begin(struct call *call, ze_command_list_handle_t list, SIGNAL_AND_WAITS) {
  struct append append;
  append_begin(&append, call, list, signal, wait_count, waits);
  return append;
}

ze_result_t operation_end(struct append *append, ze_result_t result, enum operation operation) {
  if (result || append_was_captured(append)) return result;
  bool resets = operation == OPERATION_RESET;
  bool follows_all = operation == OPERATION_FULL_BARRIER;
  if (is_recorded(append) && append->program_signal)
    record(append, (struct recorded){.resets = resets, .follows_all = follows_all});
  else if (append->event && !resets)
    event_note_signal(append->event, append->call,
                      (struct signal){append->list, .follows_all = follows_all});
  finish_append(append, (struct extras){.operations = operation != OPERATION_UNCOUNTED,
                                        .barriers = operation == OPERATION_BARRIER ||
                                                    operation == OPERATION_FULL_BARRIER,
                                        .signals = append->program_signal && !resets});
  return result;
}
