// The records of the sampler, which looks at the threads that submit work from outside.
#pragma once

#include "report/format/profile.h"

enum host_state {
  HOST_RUNNING,
  HOST_RUNNABLE, // waiting for a processor
  HOST_SLEEPING,
  HOST_IO,
  HOST_LOCK,
  HOST_STATE_COUNT,
};

// Where a sample found a thread.
struct profile_position {
  profile_ref stack; // 0 if no frames could be had
  profile_ref call;  // the calls row of the call that it was in, or 0 in its own code
  // For a sample without a stack: the stacks of the thread's calls before and after it, if known.
  profile_ref call_before, call_after;
  uint32_t state;  // enum host_state
  uint32_t thread; // its slot
};

// The time that samples at one position stand for. A sample moves to another row when more is
// learnt of it, so a row can be empty.
struct profile_host_samples {
  struct profile_record record;
  struct profile_position position;
  profile_ref idle_until; // if a device was idle, the site of its next command; otherwise 0
  uint32_t unused;
  uint64_t ticks;
};

// One for each sampled slot.
struct profile_latest_sample {
  struct profile_record record;
  uint64_t count; // of samples. The latest is latest[count % 2], so a kill never leaves half of one
  uint64_t dropped; // samples whose frames kept changing while they were read
  uint64_t cost_ns; // a part of the sampler's processor time
  struct profile_sighting {
    struct profile_position position;
    int32_t tid; // 0 once the thread has ended
    uint32_t unused;
    uint64_t tick;
  } latest[2];
};

_Static_assert(sizeof(struct profile_host_samples) == 48, "released layout");
_Static_assert(sizeof(struct profile_latest_sample) == 112, "released layout");
