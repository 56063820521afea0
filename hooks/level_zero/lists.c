// The life of command lists, and their end with their context.

#include <stdlib.h>

#include "hooks/level_zero/capture.h"
#include "hooks/level_zero/collect.h"
#include "level_zero_functions.h"
#include "preload/record/gaps.h"

// An immediate list has a descriptor of a queue.
static struct list *add(ze_command_list_handle_t handle, ze_context_handle_t context,
                        struct gpu *gpu, const ze_command_queue_desc_t *queue) {
  struct event_pool *event_pool = gpu ? event_pool_of(context, gpu->handle) : NULL;
  struct list *list = event_pool ? registry_add(&level_zero_lists, handle, sizeof *list) : NULL;
  if (!list) return NULL;
  if (!list->pending.source) list->pending.source = &level_zero_timers;
  list->gpu = gpu;
  list->event_pool = event_pool;
  list->context = context;
  list->immediate = queue;
  list->synchronous = queue && queue->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
  list->changeable = false;
  list->reaches_others = false;
  list->capture = 0;
  list->executor = queue ? handle : NULL;
  list->marker = NULL;
  list->timer_state = (struct timer_state){0};
  list->pending.row = queue ? next_queue_number() : 0;
  return list;
}

static void set_order(struct list *list, bool in_order) {
  list->pending.in_order = list->in_order = list->may_be_in_order = in_order;
}

ze_result_t on_zeCommandListCreateImmediate(struct call *call, ze_context_handle_t context,
                                            ze_device_handle_t device,
                                            const ze_command_queue_desc_t *desc,
                                            ze_command_list_handle_t *handle) {
  // Newer drivers take no descriptor as an asynchronous list, and may order its commands.
  static const ze_command_queue_desc_t usual = {0};
  ze_result_t result = forward_zeCommandListCreateImmediate(call, context, device, desc, handle);
  if (!result) object_made(call, OBJECT_LIST, *handle);
  struct list *list = result ? NULL : add(*handle, context, gpu_of(device), desc ?: &usual);
  if (!list) return result;
  set_order(list, desc && desc->flags & QUEUE_FLAG_IN_ORDER);
  list->may_be_in_order |= !desc;
  gpu_chosen(call, list->gpu);
  return result;
}

ze_result_t on_zeCommandListCreate(struct call *call, ze_context_handle_t context,
                                   ze_device_handle_t device, const ze_command_list_desc_t *desc,
                                   ze_command_list_handle_t *handle) {
  ze_result_t result = forward_zeCommandListCreate(call, context, device, desc, handle);
  if (!result) object_made(call, OBJECT_LIST, *handle);
  struct list *list = result ? NULL : add(*handle, context, gpu_of(device), NULL);
  if (!list) return result;
  set_order(list, desc && desc->flags & LIST_FLAG_IN_ORDER);
  // An update could replace an event of ours, and a clone would share it.
  list->changeable =
      desc && (desc->flags & LIST_FLAG_CLONEABLE || chain_find(desc->pNext, STYPE_MUTABLE_LIST));
  return result;
}

static void copy_recording(struct list *clone, struct recording *original) {
  for (size_t i = 0; i < original->count; i++) {
    struct recorded copy = original->commands[i];
    copy.own_event = NULL;
    copy.own_event_is_set = false;
    copy.untimed = copy.untimed ?: UNTIMED_CHANGEABLE_LIST;
    if (!list_record(clone, &copy)) break;
  }
  clone->recording.extras = original->extras;
  original->has_run = true; // it may serve only as the pattern
}

ze_result_t on_zeCommandListCreateCloneExp(struct call *call, ze_command_list_handle_t handle,
                                           void *out) {
  ze_result_t result = forward_zeCommandListCreateCloneExp(call, handle, out);
  if (!result) object_made(call, OBJECT_LIST, *(void **)out);
  struct list *list = result ? NULL : list_find(call, handle);
  struct list *clone =
      list ? add(*(ze_command_list_handle_t *)out, list->context, list->gpu, NULL) : NULL;
  if (!clone) return result;
  set_order(clone, list->in_order);
  clone->changeable = true;
  copy_recording(clone, &list->recording);
  return result;
}

static void collect_as_finished(struct list *list) {
  pending_finished_below(&list->pending, pending_next(&list->pending));
  pending_collect(&list->pending, PENDING_LAST_CHANCE);
}

// Before the list is reset or destroyed, when counter-based events lose their state. The program
// must have waited for a regular list, but need not have for an immediate one.
static void collect_before_end(struct list *list) {
  if (list->immediate)
    pending_collect(&list->pending, PENDING_LAST_CHANCE);
  else
    collect_as_finished(list);
}

// Intel's events point into their list until they are seen to be signalled, so nothing may be asked
// about them once it is gone. True if there were any.
static bool abandon_all(struct list *list) {
  bool any = pending_abandon(&list->pending, 0, UINT64_MAX);
  if (any) untimed_record_gap(UNTIMED_LIST_DESTROYED);
  return any;
}

// `is_idle` says that the device is done with the list's events.
static void empty(struct list *list, bool is_idle) {
  struct recording *recording = &list->recording;
  collect_as_finished(list);
  if (recording->has_work && !recording->has_run)
    GAP_RECORD_ONCE("level_zero_list_not_executed",
                    "a list was reset or destroyed without being executed; its commands are among "
                    "the calls, but not among the kernels and transfers");
  for (size_t i = 0; i < recording->count; i++) {
    const struct recorded *command = &recording->commands[i];
    if (!command->own_event) continue;
    if (command->own_event_is_set &&
        (!is_idle || REAL_zeEventHostReset(command->own_event->handle)))
      event_pool_lose(list->event_pool, command->own_event);
    else
      list_return_event(list, command->own_event);
  }
  free(recording->commands);
  *recording = (struct recording){0};
  event_pool_return(list->event_pool, list->free_events);
  list->free_events = NULL;
  event_pool_return(list->event_pool, atomic_exchange(&list->read_events, NULL));
}

ze_result_t on_zeCommandListReset(struct call *call, ze_command_list_handle_t handle) {
  struct list *list = list_find(call, handle);
  if (list) collect_before_end(list);
  ze_result_t result = forward_zeCommandListReset(call, handle);
  if (list && !result) empty(list, true);
  return result;
}

static void retire(struct list *list, bool is_idle) {
  empty(list, is_idle);
  capture_end(list);
  list->context = NULL;
}

ze_result_t on_zeCommandListDestroy(struct call *call, ze_command_list_handle_t handle) {
  object_released(OBJECT_LIST, handle);
  struct list *list = registry_remove_begin(&level_zero_lists, handle);
  if (list) {
    collect_before_end(list);
    abandon_all(list);
  }
  ze_result_t result = forward_zeCommandListDestroy(call, handle);
  if (list && !result) {
    event_pool_replace(list->event_pool, atomic_exchange(&list->abandoned_events, NULL));
    retire(list, true);
  }
  registry_remove_end(&level_zero_lists, list, handle, !result);
  return result;
}

static const void *any_list_of(ze_context_handle_t context) {
  const void *handle = NULL;
  lock_take(&level_zero_lists.lock);
  MAP_FOR_EACH (entry, &level_zero_lists.objects) {
    const struct list *list = entry->value;
    if (list->context != context) continue;
    handle = list->object.handle;
    break;
  }
  lock_drop(&level_zero_lists.lock);
  return handle;
}

// Its lists may still be running, as on a hung device, so nothing is taken for finished here.
static void end_lists_of(ze_context_handle_t context) {
  for (const void *handle; (handle = any_list_of(context));) {
    struct list *list = registry_remove_begin(&level_zero_lists, handle);
    if (!list) continue;
    pending_collect(&list->pending, PENDING_LAST_CHANCE);
    bool is_idle = !abandon_all(list);
    event_pool_lose(list->event_pool, atomic_exchange(&list->abandoned_events, NULL));
    retire(list, is_idle);
    registry_remove_end(&level_zero_lists, list, handle, true);
  }
}

ze_result_t on_zeContextDestroy(struct call *call, ze_context_handle_t context) {
  object_released(OBJECT_CONTEXT, context);
  if (context) {
    end_lists_of(context);
    event_pools_end_context(context);
  }
  ze_result_t result = forward_zeContextDestroy(call, context);
  if (!result) allocations_free_owned(&level_zero_api, context, call->start);
  return result;
}
