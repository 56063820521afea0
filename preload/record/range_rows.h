// Each thread's row for each name of a range.
#pragma once

#include "preload/record/ranges.h"

// A range may begin before the process has a profile, so its row comes later.
struct range_name {
  struct profile_range *_Atomic row;
  struct profile_durations *durations;
  uint32_t thread;
  char text[];
};

// NULL if memory ran out.
struct range_name *range_name_of(struct thread *thread, const char *text);

// Any thread may call this, once there is a profile.
struct profile_range *range_row_of(struct range_name *name);

// Adds what has happened between `from` and `to`. Any thread may call this.
void range_add_activity(struct range_name *name, struct activity from, struct activity to);

// Only the thread that owns `name` may call this.
void range_count(struct thread *thread, struct range_name *name, const struct range_start *start,
                 struct activity now, bool may_cross);
