// Walks the calling thread's native stack. It needs little stack itself, and reads no address that
// it does not know to be readable.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct stack_bounds {
  uintptr_t low, high;
};

// The calling thread's, or zeros. Slow.
struct stack_bounds unwinder_thread_bounds(void);

// Whether a word there can be read. It costs a system call.
bool address_is_readable(uintptr_t address);

// Writes the return addresses, innermost first. `slots`, unless NULL, gets where each was read.
size_t unwinder_walk_slots(void **addresses, const uintptr_t **slots, size_t room,
                           const struct stack_bounds *bounds);

static inline size_t unwinder_walk(void **addresses, size_t room,
                                   const struct stack_bounds *bounds) {
  return unwinder_walk_slots(addresses, NULL, room, bounds);
}
