// One thread's slot, as the sampler sees it. For the sampler's thread alone.
#pragma once

#include "preload/record/thread.h"

// NULL if memory ran out.
struct target *target_create(const struct thread *thread);

// Takes one sample, which stands for `ticks`, if the slot has a thread that should be sampled.
void target_sample(struct target *target, uint64_t ticks);

// If the thread has made a call since its samples without a stack, notes that call in them.
void target_note_next_call(struct target *target);

void target_add_cost(struct target *target, uint64_t ns);

// Call when the thread that opened the descriptors has ended, which closed them.
void target_forget_descriptors(struct target *target);
