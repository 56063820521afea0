// What the generated wrappers use of this folder.
#pragma once

#include "hooks/opencl/vendor.h"
#include "preload/record/commands.h"
#include "preload/record/objects.h"
#include "preload/record/user_events.h"

extern const struct api opencl_api;

enum { FUNCTION_ALLOCATES = FUNCTION_HOOK_FLAG };

// It lies in the object's driver. A loader jumps through it, and so leaves no return address.
static inline const void *dispatch_table_of(const void *object) {
  return object ? *(const void *const *)object : NULL;
}

// After a command has given the program an event.
static inline void opencl_event_given(const struct call *call, const cl_event *event) {
  counter_add(&opencl_api, COUNTER_EVENT_SIGNALS, 1);
  object_made(call, OBJECT_EVENT, *event);
}

// Counts a command that is neither a launch nor a transfer. `event` may be NULL.
void opencl_command_queued(const struct call *call, cl_command_queue queue, bool waits_for_events,
                           const cl_event *event);
