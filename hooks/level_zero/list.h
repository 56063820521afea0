// Command lists, and what we keep about the commands on them.
#pragma once

#include "hooks/common/draw.h"
#include "hooks/common/pending.h"
#include "hooks/common/registry.h"
#include "hooks/level_zero/event_pool.h"
#include "hooks/level_zero/gpus.h"
#include "hooks/level_zero/untimed.h"

// A command of a regular list.
struct recorded {
  struct work *work; // NULL in one that only touches an event
  uint64_t bytes;
  struct own_event *own_event;     // that times it. If there is none, the program's does
  ze_event_handle_t program_event; // that it signals or resets
  enum untimed untimed;
  struct timing timing;  // chosen once, since its event stays on the list
  bool own_event_is_set; // by an earlier run
  bool resets, crosses_devices;
  bool follows_all; // its event is signalled after all earlier commands
};

// Counts of commands that are not launches or transfers, or that go beyond being one.
struct extras {
  uint64_t operations, barriers, signals;
};

// What a regular list holds.
struct recording {
  struct recorded *commands;
  size_t count, capacity, timed;
  struct extras extras;
  bool has_work, has_run;
};

// Only the thread that is appending to a list, or executing it, changes what is not atomic here.
struct list {
  struct object object;
  struct gpu *_Atomic gpu;
  struct event_pool *event_pool;
  _Atomic ze_context_handle_t context;
  bool immediate, in_order, synchronous, changeable;
  bool may_be_in_order;       // the driver decides
  atomic_bool reaches_others; // it has waited for events, or executed regular lists
  _Atomic unsigned capture;   // see capture.h
  bool began_capture;
  struct recording recording;
  struct own_event *free_events;
  struct call_means call_means;

  // The latest command or run: who executes it, which for an immediate list is itself; the fence or
  // event that tells of its end, if any; and by when the driver had it.
  const void *_Atomic executor, *_Atomic marker;
  _Atomic uint64_t queued_tick;

  // Collectors write these.
  struct own_event *_Atomic read_events;      // reset, and free again
  struct own_event *_Atomic abandoned_events; // the device may still signal them
  atomic_bool run_is_over;                    // a wait has covered the last event of ours
  struct timer_state timer_state;
  struct pending_queue pending;
};

extern PER_PROCESS struct registry level_zero_lists;

static inline struct list *list_find(const struct call *call, ze_command_list_handle_t handle) {
  return registry_find(&level_zero_lists, call->thread, handle);
}

// NULL if there is none to be had.
static inline struct own_event *list_take_event(struct list *list) {
  struct own_event *event = list->free_events ?: atomic_exchange(&list->read_events, NULL);
  if (UNLIKELY(!event)) return event_pool_take(list->event_pool);
  list->free_events = event->next;
  return event;
}

static inline void list_return_event(struct list *list, struct own_event *event) {
  event->next = list->free_events;
  list->free_events = event;
}

// Adds to a regular list's recording. False, with a gap, if memory ran out.
bool list_record(struct list *list, const struct recorded *command);

// On a synchronous list or queue, a call that launches returns only when the device is done.
void synchronous_launch_record(struct call *call, profile_ref site);

void extras_count(const struct extras *extras);

// A number for the timeline's row of a new queue or immediate list.
uint16_t next_queue_number(void);
