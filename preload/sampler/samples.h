// Books samples in the profile. The latest are also kept one by one, since some of what they mean
// is learnt later. For the sampler's thread alone.
#pragma once

#include "report/format/host_samples.h"

typedef uint64_t sample_id; // counts from 1

sample_id sample_add(struct profile_position position, uint64_t ticks);

void samples_set_stack(sample_id id, profile_ref stack);

// For a thread's samples from `first` on that have no stack.
void samples_set_next_call(sample_id first, uint32_t thread, profile_ref stack);

// Books what samples_note_idle has told since the last time.
void samples_book_idleness(void);
