// Command lists, and the commands on them that we keep track of.
#pragma once

#include "hooks/common/registry.h"
#include "hooks/level_zero/gpus.h"
#include "hooks/level_zero/untimed.h"
#include "hooks/level_zero/unwatched.h"

// An event of ours, and its place.
struct own_event {
  ze_event_handle_t handle;
  ze_event_pool_handle_t pool;
  uint32_t index;
};

struct command {
  struct submission submission; // no work in a recorded command that only touches an event
  struct own_event own_event;   // made at first need; it stays when the struct is used again
  ze_event_handle_t timed_by;   // own_event or program_event; NULL if `untimed` says why not
  enum untimed untimed;

  // While it is pending:
  bool pending;
  bool may_be_stale;      // its event can still show an earlier signal
  uint64_t queued_tick;   // by when the driver had it
  struct event *borrowed; // the program's event, if that is what times it
  struct command *previous, *next;

  // On a regular list:
  ze_event_handle_t program_event; // that it signals or resets
  bool resets, crosses_devices;
  struct command *next_recorded;
};

// Counts of commands that are not launches or transfers, or that go beyond being one.
struct extras {
  uint64_t operations, barriers, signals;
};

// What a regular list holds. Only the thread that is appending to the list changes it.
struct recording {
  struct command *first, *last;
  size_t timed;
  struct extras extras;
  bool has_work, has_run;
};

// How a regular list was last executed.
struct run {
  const void *executor; // a queue or an immediate list; an immediate list is its own
  const void *marker;   // the fence or event that tells of the end, if any
  uint16_t queue_number;
};

struct list {
  struct object object;
  struct gpu *gpu;
  struct stock *stock;
  _Atomic ze_context_handle_t context;
  bool immediate, in_order, synchronous, changeable;
  atomic_bool reaches_others; // it has waited for events, or executed regular lists
  _Atomic unsigned capture;   // see graphs.h
  struct recording recording;

  struct lock lock; // guards the rest
  struct run run;
  struct command *first_pending, *last_pending, *spares;
  size_t pending_count, appended_since_poll;
  struct unwatched unwatched;
  bool overlapped; // it ran again while pending, so our events on it may show either run
  int64_t last_end;
  bool is_busy; // it is on the chain of busy lists, or about to be; this outlives the handle
  struct list *next_busy;
};

extern PER_PROCESS struct registry level_zero_lists;

static inline struct list *list_find(const struct call *call, ze_command_list_handle_t handle) {
  return registry_find(&level_zero_lists, call->thread, handle);
}

// A command that is on no chain, or NULL if memory ran out or the list is timing so many already.
struct command *list_take_command(struct list *list, size_t most_timed);
void list_return_command(struct list *list, struct command *command);
void list_record(struct list *list, struct command *command);

void extras_count(const struct extras *extras);

// A number for the timeline's row of a new queue or immediate list.
uint16_t next_queue_number(void);

// Forgets the lists of a context that is about to be destroyed.
void lists_end_context(ze_context_handle_t context);
