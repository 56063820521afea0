// Reads another thread's Python frames, without the GIL. For the sampler's thread alone.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/sampler/memory.h"
#include "report/format/profile.h"

enum { SAMPLED_PYTHON_DEPTH = 96 };

struct python_target {
  uintptr_t state, owner; // its PyThreadState, as it last told us, and its pthread_t
  struct footprint frames, code;
};

enum python_reading {
  PYTHON_ABSENT,  // the thread runs no Python
  PYTHON_DROPPED, // its frames would not hold still
  PYTHON_READ,
};

// Keeps the outer frames that held still while it read. If `is_blocked`, it takes that for granted,
// and the result holds only if the thread has not run meanwhile.
enum python_reading python_sample(const struct python *python, struct python_target *target,
                                  bool is_blocked);

// Of the latest reading: a hash of its lines, and its frames, innermost first.
uint64_t python_sample_key(void);
size_t python_sample_store(struct profile_frame frames[SAMPLED_PYTHON_DEPTH]);
