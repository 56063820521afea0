// Graph capture. Commands appended to a capturing list do not run, and must get no event of ours.
#pragma once

#include "hooks/level_zero/events.h"

extern PER_PROCESS atomic_int level_zero_open_captures;

static inline bool capture_is_open(void) {
  return atomic_load_explicit(&level_zero_open_captures, memory_order_relaxed) > 0;
}

void capture_begin(struct list *list);
void capture_end(struct list *list);

// Before an append: whether it may go into a graph. A list joins a capture by waiting for one of
// its events. `signal` may be NULL.
bool capture_may_take(const struct call *call, struct list *list, struct event *signal,
                      uint32_t wait_count, ze_event_handle_t *waits);
// After an append, this tells whether it did.
bool list_is_capturing(const struct list *list);
