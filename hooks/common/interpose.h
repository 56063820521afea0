// Interposes a framework's own function, which is not a GPU API call and is not counted.
#pragma once

#include "preload/route/function.h"

// Starts the definition of a function that linked callers reach, and dlsym does not find.
#define INTERPOSE_VERSION(version, result, function, symbol, ...)                                  \
  EXPORT_AS(export_##function, symbol, version);                                                   \
  EXPORTED result export_##function(__VA_ARGS__);                                                  \
  result export_##function(__VA_ARGS__)

#define INTERPOSE(...) INTERPOSE_VERSION("UNVERSIONED", __VA_ARGS__)

// Calls the framework's definition.
#define FORWARD(function, symbol, ...)                                                             \
  ((__typeof__(&export_##function))({                                                              \
    static void *_Atomic kept;                                                                     \
    atomic_load_explicit(&kept, memory_order_relaxed) ?: interposed_find(&kept, symbol);           \
  }))(__VA_ARGS__)

// Finds the framework's definition and keeps its module loaded. If there is none, a weak reference
// has bound to ours, and the result is a function that only returns -1.
void *interposed_find(void *_Atomic *kept, const char *symbol);
