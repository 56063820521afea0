// Command lists and queues.
#include "driver.h"

static struct stream stream_for(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_queue_desc_t *desc) {
  return (struct stream){context, device,
                         .synchronous = desc->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS};
}

static ze_result_t create(ze_context_handle_t context, ze_device_handle_t device,
                          const ze_command_list_desc_t *desc, ze_command_list_handle_t *out) {
  NEW(*out)->stream = (struct stream){.context = context, .device = device};
  (*out)->in_order = desc->flags & LIST_IN_ORDER;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create_immediate(ze_context_handle_t context, ze_device_handle_t device,
                                    const ze_command_queue_desc_t *desc,
                                    ze_command_list_handle_t *out) {
  LOCKED;
  NEW(*out)->stream = stream_for(context, device, desc);
  (*out)->immediate = true;
  (*out)->in_order = desc->flags & QUEUE_IN_ORDER;
  stream_open(&(*out)->stream);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t clone(ze_command_list_handle_t list, ze_command_list_handle_t *out) {
  LOCKED;
  REQUIRE(list->closed, "cloning an open list");
  NEW(*out)->stream =
      (struct stream){.context = list->stream.context, .device = list->stream.device};
  (*out)->closed = true;
  for (const struct command *command = list->stream.first; command; command = command->next)
    stream_link(&(*out)->stream, command_copy(command));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t close_list(ze_command_list_handle_t list) {
  list->closed = !list->immediate;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t reset(ze_command_list_handle_t list) {
  LOCKED;
  if (list->immediate) return stream_synchronize(&list->stream, 1);
  REQUIRE(!list->running, "resetting or destroying a list that is running");
  while (list->stream.first) {
    struct command *command = list->stream.first;
    list->stream.first = command->next;
    free(command);
  }
  list->closed = false;
  return ZE_RESULT_SUCCESS;
}

// Intel's events point into their immediate list until they are seen to be signalled.
static void orphan_events(ze_command_list_handle_t list) {
  LOCKED;
  for (struct command *command = list->stream.first; command; command = command->next)
    if (command->signal) command->signal->orphaned = true;
}

static ze_result_t destroy(ze_command_list_handle_t list) {
  if (list->immediate) orphan_events(list);
  ze_result_t result = reset(list);
  if (result) return result;
  LOCKED;
  if (list->immediate) stream_close(&list->stream);
  free(list);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t synchronize(ze_command_list_handle_t list, uint64_t timeout) {
  if (settings.instant) return ZE_RESULT_SUCCESS;
  LOCKED;
  REQUIRE(list->immediate, "waiting for a regular list");
  return stream_synchronize(&list->stream, timeout);
}

static ze_result_t check_signal(ze_command_list_handle_t list, ze_event_handle_t signal) {
  if (!signal) return ZE_RESULT_SUCCESS;
  if (signal->timestamps && settings.fault == NO_TIMESTAMPS)
    return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
  REQUIRE(!list->capturing || !signal->timestamps, "a timestamp event in a graph");
  if (!signal->counter_flags) {
    REQUIRE(signal->context == list->stream.context, "an event of another context");
    return ZE_RESULT_SUCCESS;
  }
  REQUIRE(list->in_order, "a counter-based event on a list that is not in order");
  REQUIRE(signal->counter_flags & (list->immediate ? COUNTER_IMMEDIATE : COUNTER_REGULAR),
          "a counter-based event on the wrong kind of list");
  return ZE_RESULT_SUCCESS;
}

static ze_result_t signal_instantly(const struct command *command, ze_event_handle_t signal) {
  static __thread uint32_t clock;
  uint32_t start = clock + 1;
  clock = start + command->ticks;
  if (signal) {
    signal->stamp = (ze_kernel_timestamp_data_t){start, clock};
    signal->signalled = true;
  }
  return ZE_RESULT_SUCCESS;
}

static void keep_plain(ze_event_handle_t event) {
  if (!event) return;
  event->stays_plain = true;
  event->converted = false;
}

// How Intel's driver moves an event between its pool's memory and the counter of a list.
static ze_result_t convert_events(ze_command_list_handle_t list, ze_event_handle_t reset,
                                  SIGNAL_AND_WAITS) {
  for (uint32_t i = 0; !list->immediate && i < wait_count; i++) {
    REQUIRE(!waits[i]->converted || !waits[i]->timestamps,
            "a wait for memory that nothing will write");
    keep_plain(waits[i]);
  }
  keep_plain(reset);
  if (!list->immediate || !list->in_order)
    keep_plain(signal);
  else if (signal)
    signal->converted = !signal->stays_plain;
  return ZE_RESULT_SUCCESS;
}

// An in-order regular list waits for each event with timestamps before it goes on.
static void keep_order(ze_command_list_handle_t list, ze_event_handle_t signal) {
  if (!list->in_order || !signal || !signal->timestamps || signal->counter_flags) return;
  struct command *wait = zeroed(sizeof *wait + sizeof *wait->waits);
  wait->keeps_order = true;
  wait->wait_count = 1;
  wait->waits[0].event = signal;
  stream_link(&list->stream, wait);
}

ze_result_t list_append(ze_command_list_handle_t list, const struct command *command,
                        SIGNAL_AND_WAITS) {
  if (settings.instant && list->immediate) return signal_instantly(command, signal);
  LOCKED;
  REQUIRE(!list->closed, "appending to a closed list");
  ze_result_t result = check_signal(list, signal);
  if (result || list->capturing) return result;
  if (settings.fault == INTEL &&
      (result = convert_events(list, command->reset, signal, wait_count, waits)))
    return result;
  struct command *whole = zeroed(sizeof *whole + wait_count * sizeof *whole->waits);
  *whole = *command;
  whole->signal = signal;
  if (signal) signal->in_order = list->in_order;
  whole->wait_count = wait_count;
  for (uint32_t i = 0; i < wait_count; i++) whole->waits[i].event = waits[i];
  if (!list->immediate) {
    stream_link(&list->stream, whole);
    if (settings.fault == INTEL) keep_order(list, signal);
    return ZE_RESULT_SUCCESS;
  }
  stream_push(&list->stream, whole);
  free(whole);
  stream_advance(&list->stream);
  return ZE_RESULT_SUCCESS;
}

// Like Intel's driver, this takes a list that is still running.
static ze_result_t push_lists(struct stream *stream, uint32_t count,
                              ze_command_list_handle_t *lists, ze_fence_handle_t fence) {
  LOCKED;
  for (uint32_t i = 0; i < count; i++)
    if (!lists[i]->closed) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  for (uint32_t i = 0; i < count; i++) {
    for (struct command *command = lists[i]->stream.first; command; command = command->next) {
      // Its wait for an event that is still signalled would not keep the order.
      command->may_signal_again =
          lists[i]->running && !(command->next && command->next->keeps_order);
      stream_push(stream, command);
    }
    lists[i]->running++;
    stream_push(stream, &(struct command){.ends = lists[i]});
  }
  if (fence) stream_push(stream, &(struct command){.fence = fence});
  stream_advance(stream);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t append_lists(ze_command_list_handle_t list, uint32_t count,
                                ze_command_list_handle_t *lists, SIGNAL_AND_WAITS) {
  REQUIRE(list->immediate, "running lists from a regular list");
  struct command nothing = {0};
  return list_append(list, &nothing, NULL, wait_count, waits)
             ?: push_lists(&list->stream, count, lists, NULL)
                    ?: list_append(list, &nothing, signal, 0, NULL);
}

static ze_result_t append_lists_with(ze_command_list_handle_t list, uint32_t count,
                                     ze_command_list_handle_t *lists, const void *next,
                                     SIGNAL_AND_WAITS) {
  return append_lists(list, count, lists, signal, wait_count, waits);
}

// A graph keeps nothing, so what is captured never runs. Its handle is its list's.
static ze_result_t begin_capture(ze_command_list_handle_t list, const void *next) {
  list->capturing = true;
  return ZE_RESULT_SUCCESS;
}

ze_result_t pause_capture(ze_command_list_handle_t graph) {
  graph->capturing = false;
  return ZE_RESULT_SUCCESS;
}

// Like Intel's driver, this ends the capture also when it calls the graph invalid.
static ze_result_t end_capture(ze_command_list_handle_t list, const void *next, void **graph) {
  list->capturing = false;
  *graph = list;
  return next ? INTEL_INVALID_GRAPH : ZE_RESULT_SUCCESS;
}

static ze_result_t is_capturing(ze_command_list_handle_t list) {
  return (ze_result_t)(list->capturing ? INTEL_QUERY_TRUE : INTEL_QUERY_FALSE);
}

TABLE(CommandList, command_list) {
  table->pfnCreate = create;
  table->pfnCreateImmediate = create_immediate;
  table->pfnDestroy = destroy;
  table->pfnClose = close_list;
  table->pfnReset = reset;
  NEWER(6, 28, synchronize);
  NEWER(16, 40, append_lists_with);
  NEWER(17, 45, begin_capture);
  NEWER(17, 47, is_capturing);
  NEWER(17, 48, end_capture);
  NEWER(17, 50, SUCCEED); // AppendGraphExt
  fill_in_commands(version, table);
  return ZE_RESULT_SUCCESS;
}

__attribute__((visibility("default"))) ze_result_t
exp_table(ze_api_version_t version, void *table) __asm__("zeGetCommandListExpProcAddrTable");

ze_result_t exp_table(ze_api_version_t version, void *table) {
  NEWER(9, 0, clone);
  NEWER(9, 1, append_lists);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t queue_create(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_queue_desc_t *desc,
                                ze_command_queue_handle_t *out) {
  LOCKED;
  struct stream *stream;
  *NEW(stream) = stream_for(context, device, desc);
  stream_open(stream);
  *out = (ze_command_queue_handle_t)stream;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t queue_destroy(ze_command_queue_handle_t queue) {
  LOCKED;
  stream_close((struct stream *)queue);
  free(queue);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count,
                           ze_command_list_handle_t *lists, ze_fence_handle_t fence) {
  return push_lists((struct stream *)queue, count, lists, fence);
}

static ze_result_t queue_synchronize(ze_command_queue_handle_t queue, uint64_t timeout) {
  LOCKED;
  return stream_synchronize((struct stream *)queue, timeout);
}

TABLE(CommandQueue, command_queue) {
  table->pfnCreate = queue_create;
  table->pfnDestroy = queue_destroy;
  table->pfnExecuteCommandLists = execute;
  table->pfnSynchronize = queue_synchronize;
  return ZE_RESULT_SUCCESS;
}
