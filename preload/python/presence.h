// Tells whether Python is loaded, without taking the loader's main lock: a running constructor
// holds that lock, and may be waiting for the calling thread.
#pragma once

#include <stdint.h>

struct python_presence {
  uint64_t loads;      // how many modules the process has loaded so far
  unsigned copies;     // of Python, CPython or PyPy
  const void *address; // in the first copy
};

// Finds nothing if `known_loads`, the `loads` of an earlier answer, is still current.
struct python_presence python_presence(uint64_t known_loads);
