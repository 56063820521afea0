// Counts samples in the profile. The latest are also kept individually, since their stack and
// whether a device was idle may be learnt later. For the sampler's thread alone.
#pragma once

#include "report/format/host_samples.h"

typedef uint64_t sample_id; // counts from 1

sample_id sample_add(struct profile_position position, uint64_t ticks);

void samples_set_stack(sample_id id, profile_ref stack);

// Sets the next call of the thread's samples that have no stack, from `first` on.
void samples_set_next_call(sample_id first, uint32_t thread, profile_ref stack);

// Applies what samples_note_idle has reported since the last call.
void samples_apply_idle_notes(void);
