// Reads another thread's Python frames, without the GIL. For the sampler's thread alone.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/sampler/memory.h"
#include "report/format/profile.h"

enum { SAMPLED_PYTHON_DEPTH = 96 };

struct python_target {
  uintptr_t state, owner; // the thread's PyThreadState, as it last reported, and its pthread_t
  struct footprint frames, code;
};

enum python_reading {
  PYTHON_ABSENT,  // the thread runs no Python
  PYTHON_DROPPED, // its frames kept changing while they were read
  PYTHON_READ,
};

// Keeps the outer frames that did not change during the read. With `is_blocked` it assumes that
// none did, and the result is valid only if the thread has not run meanwhile.
enum python_reading python_sample(const struct python *python, struct python_target *target,
                                  bool is_blocked);

// Of the latest reading: a hash of its lines, and its frames, innermost first.
uint64_t python_sample_key(void);
size_t python_sample_store(struct profile_frame frames[SAMPLED_PYTHON_DEPTH]);
