// The program's stack at a call, stored once however often it is seen.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/record/call.h"

// It starts at the outermost call's caller. 0, for an "other" row, once the table of stacks is
// full. Hold no lock: this may call the dynamic loader.
profile_ref stack_of_call(const struct call *call);

// The same in two steps, for callers that keep their own table by the key.
struct stack_key {
  uint64_t value; // equal for equal stacks
  bool is_guess;  // the stack is one that cannot be recognised, and too many have been unwound
};
struct stack_key stack_identify(const struct call *call);
profile_ref stack_of_key(const struct call *call, struct stack_key key);

// For frames that were read some other way. Any thread may call it.
profile_ref stack_of_frames(const struct profile_frame *frames, uint32_t depth);

void stack_thread_ended(struct thread *thread);
