// Finds the CPython that a process hosts, without linking to it.
#pragma once

#include "preload/process.h"
#include "preload/python/layouts.h"

struct python {
  struct python_layout layout;
  const void *(*thread_state)(void); // the caller's, or NULL; it needs no GIL
  const void *const *finalizing;     // the state of the thread that shuts Python down, or NULL
  const void *code_type;
  uintptr_t loop_start, loop_size; // of the evaluation loop's main part
  bool shares_module;              // Python is linked into a module that has other code too
};

static inline bool python_loop_holds(const struct python *python, const void *return_address) {
  return (uintptr_t)return_address - python->loop_start <= python->loop_size;
}

// NULL until one is found whose frames can be read. It then stays loaded.
extern const struct python *_Atomic python_hosted;

// Looks for a CPython if modules were loaded since the last call, and records a gap if its frames
// cannot be read. Hold no lock: this may call the dynamic loader.
void python_detect(void);
