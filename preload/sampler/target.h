// One thread's slot, as the sampler sees it. For the sampler's thread alone.
#pragma once

#include "preload/record/thread.h"

// NULL if memory ran out.
struct target *target_create(const struct thread *thread);

// Takes one sample, which stands for `ticks`, if the slot has a thread that should be sampled.
void target_sample(struct target *target, uint64_t ticks);

// Tells samples that have no stack which call came after them, if one has.
void target_note_next_call(struct target *target);

void target_add_cost(struct target *target, uint64_t ns);

// They were closed with the thread that had opened them.
void target_forget_descriptors(struct target *target);
