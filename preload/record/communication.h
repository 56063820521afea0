// Calls that communicate with other ranks. They are counted apart from GPU calls, and they begin no
// profile: until the program uses a GPU, all is held in memory.
#pragma once

#include "preload/options.h"
#include "preload/record/call.h"
#include "preload/record/communicators.h"

enum { FUNCTION_POLLS = FUNCTION_HOOK_FLAG }; // calling it is no sign of progress

struct communication {
  struct communicator *communicator; // NULL unless it is a collective
  struct profile_operation operation;
  // Private to the recorder.
  struct communication_row *row;
  uint64_t counted_ticks;
};

// If false, GPU calls made below this call count as if it were not wrapped.
static inline bool communication_is_recorded(const struct call *call) {
  if (LIKELY(options.collectives)) return true;
  call_context.levels = call->outer_levels;
  return false;
}

// These go right around the real call, in place of call_start and call_end.
void communication_start(struct call *call, struct communication *communication);
void communication_end(struct call *call, const struct communication *communication, bool failed);

// Only recording_begin calls it.
void communication_write_held(void);
