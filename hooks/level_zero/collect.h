// Reads the timestamps of finished commands. Nothing here blocks.
#pragma once

#include "hooks/level_zero/list.h"

// The flags of a struct pending, whose timer is a struct own_event unless it is borrowed.
enum {
  TIMER_BORROWED = 1 << 0, // the handle of the program's event
  TIMER_RECORDED = 1 << 1, // it belongs to a regular list, which resets it before its next run
  TIMER_LAST = 1 << 2,     // the last of those
  // It is read only once a wait has covered it, since it may show an earlier signal, or since a
  // question may spin or block.
  TIMER_NEEDS_WAIT = 1 << 3,
};

extern const struct pending_source level_zero_timers;

// Intel's driver can make the program's events on an in-order list counter-based. While one of them
// is unfinished, a query spins; once it has finished, a wait of no time waits for the whole engine.
static inline uint32_t borrowed_flags(const struct list *list, bool is_stale) {
  return TIMER_BORROWED | (is_stale || list->may_be_in_order ? TIMER_NEEDS_WAIT : 0);
}

// For a command that is not timed. `list` may be NULL. Returns its number, or 0 if it has none.
uint64_t list_add_untimed(struct list *list, const struct submission *submission,
                          enum untimed reason);

// What a wait has shown to be finished: the lists that have this executor, marker or device, if
// their latest commands were queued between the two ticks.
struct finished {
  const void *subject;
  uint64_t from_tick, before_tick;
};

// Collects every list, since the finished ones may have waited for others.
void lists_collect_after_wait(struct finished finished);

// The same, for a wait on one list. A list that waits for no other spares the other threads.
void list_collect_after_wait(struct list *list, struct finished finished);

// All that an immediate list has been given has finished.
void list_has_finished(struct list *list);

size_t lists_collect_at_exit(void);
