// The beginning of a process's profile, which is put off until the program really uses a GPU.
#pragma once

#include "preload/record/thread.h"

// Opens the profile if it is not open yet.
void recording_begin(void);

// Runs `hold` if the profile has not begun, and keeps it from beginning meanwhile. True if it ran.
bool recording_hold(void (*hold)(const void *data), const void *data);

// The API's record; it begins the profile.
struct profile_api *api_record(const struct api *api);

struct profile_counters *counters_add_row(struct thread *thread, const struct api *api);

// The thread's counters for an API, by enum profile_counter.
static inline uint64_t *counters_of(struct thread *thread, const struct api *api) {
  struct profile_counters *row = thread->counters[api_index(api)];
  return (LIKELY(row) ? row : counters_add_row(thread, api))->value;
}

// Each writes the records that were held in memory into the new profile. Only recording_begin calls
// them.
void calls_write_held(void);
void gaps_write_held(void);
