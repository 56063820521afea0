// User events, which only the host can complete. One that is never completed can explain a hang.
#pragma once

#include "preload/record/call.h"

extern PER_PROCESS atomic_uint user_events_unset;

// After the real call has succeeded.
void user_event_made(const struct call *call, const void *handle);

// Call when the host completes or fails a user event. Other events are ignored.
void user_event_set(const void *handle);

void user_events_look_up(const struct call *call, const void *const *handles, size_t count);

// Before the real call, which may never return: a wait, or a command's list of events to wait for.
static inline void user_events_awaited(const struct call *call, const void *handles, size_t count) {
  if (UNLIKELY(count && handles && atomic_load_explicit(&user_events_unset, memory_order_relaxed)))
    user_events_look_up(call, handles, count);
}
