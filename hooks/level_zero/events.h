// The program's own events. Neither they nor their pools are ever changed.
#pragma once

#include "hooks/level_zero/list.h"

struct event_traits {
  bool has_timestamps; // which the program reads, so the command itself must signal it
  bool host_visible;
  bool counter_based;
  bool on_immediate, on_regular; // the lists that may signal it
};

// What the latest signal of an event stands for.
struct signal {
  struct list *list; // NULL for the host's
  uint64_t number;   // of the kernel or transfer on that list that gives it, or 0
  uint32_t batched;  // commands just before that one, which the same call appended
  bool follows_all;  // it comes after all earlier commands of that list
  bool times_it;     // we read that command's timestamps from it
};

struct event {
  struct object object;
  struct event_traits traits;
  struct pool *_Atomic pool; // NULL if it has none, or that is unknown
  atomic_bool used;          // a signal has been submitted since the host last reset it
  _Atomic unsigned capture;  // see capture.h

  // The latest signal.
  _Atomic uint64_t tick; // when it was submitted
  struct list *_Atomic list;
  _Atomic uint64_t number, covers_below;
  _Atomic uint32_t batched;
  atomic_bool is_borrowed;
};

extern PER_PROCESS struct registry level_zero_events;

static inline struct event *event_find(const struct call *call, ze_event_handle_t handle) {
  return registry_find(&level_zero_events, call->thread, handle);
}

// Whether an earlier signal can show until the one that `list` is about to give.
static inline bool event_is_stale(const struct event *event, const struct list *list) {
  return atomic_load_explicit(&event->used, memory_order_relaxed) &&
         !(event->traits.counter_based && list && list->immediate);
}

void event_note_signal(struct event *event, const struct call *call, struct signal signal);

// What is known of the command that an event times, when the event is about to lose its timestamps.
enum last_reading { READ_NOTHING, READ_IF_READY, READ_FINISHED };

void event_read_last(struct event *event, enum last_reading reading);

// Records that command if it can, and otherwise leaves it untimed.
static inline void event_stop_borrowing(struct event *event, enum last_reading reading) {
  if (event && atomic_load_explicit(&event->is_borrowed, memory_order_acquire))
    event_read_last(event, reading);
}
