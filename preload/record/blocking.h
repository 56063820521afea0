// Splits the time of a call that blocks, such as a copy or a free, into its own and its waiting
// behind earlier commands. This is the host's estimate; the device's times correct it later.
#pragma once

#include "preload/record/call.h"

// What such a call takes when no command is ahead of it. Zeroed, nothing is known yet.
struct call_cost {
  _Atomic float fixed_ticks, ticks_per_byte;
};

// Call when any thread has submitted a command without waiting for it, and when any has waited.
void blocking_note_submission(void);
void blocking_note_wait(void);

// The ticks that the call spent waiting.
uint64_t blocking_split(struct call_cost *cost, const struct call *call, uint64_t bytes);

void call_cost_learn(struct call_cost *cost, uint64_t own_ticks, uint64_t bytes);
