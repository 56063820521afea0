// Walks the calling thread's native stack. It needs little stack itself, and reads no address that
// it does not know to be readable.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "preload/route/linker.h"

struct stack_bounds {
  uintptr_t low, high;
};

// The calling thread's, or zeros. Slow.
struct stack_bounds unwinder_thread_bounds(void);

// Return addresses, innermost first. Unless `slots` is NULL, it gets where each one was read.
size_t unwinder_walk_slots(void **addresses, const uintptr_t **slots, size_t room,
                           const struct stack_bounds *bounds);

static inline size_t unwinder_walk(void **addresses, size_t room,
                                   const struct stack_bounds *bounds) {
  return unwinder_walk_slots(addresses, NULL, room, bounds);
}

static inline void unwinder_prepare(void) {}
static inline void unwinder_enter(void) { linker_iteration_begin(); }
static inline void unwinder_leave(void) { linker_iteration_end(); }
