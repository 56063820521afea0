// Unwinds another thread's native stack. For the sampler's thread alone.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NATIVE_DEPTH_LIMIT = 96 };

struct registers {
  uintptr_t instruction, stack_pointer;
  uintptr_t frame_pointer, link; // 0 where unknown
};

// Return addresses, innermost first, as far out as they are certain.
struct native_stack {
  size_t count;
  uintptr_t addresses[NATIVE_DEPTH_LIMIT];
  bool is_of_running; // the thread was running, so it could have been at any instruction
};

// For a blocked thread. The result is valid only if the thread has not run meanwhile.
void native_unwind_blocked(uintptr_t instruction, uintptr_t stack_pointer,
                           struct native_stack *stack);

// From a copy of the stack's top that was taken with the registers.
void native_unwind_copy(struct registers registers, const char *copy, size_t size,
                        struct native_stack *stack);
