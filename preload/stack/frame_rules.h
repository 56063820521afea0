// How to get from a function's frame to its caller's, from the modules' .eh_frame tables.
//
// A rule needs only the stack pointer and the frame pointer, so that it can be cached, and serves
// for a blocked thread too. Unwinding libraries need every register, trust the stack, open
// descriptors, and cannot forget an unloaded module.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// A frame ends at the stack pointer that its caller had: the "canonical frame address".
enum frame_base {
  END_UNKNOWN, // no table, or a frame that is not FRAME_PLAIN
  END_FROM_STACK_POINTER,
  END_FROM_FRAME_POINTER,
};

enum frame_shape {
  FRAME_PLAIN,
  // The frame's end is stored at the frame pointer plus end_offset, and the caller's frame pointer
  // at the frame pointer. GCC does this to align the stack.
  FRAME_REALIGNED,
  FRAME_OF_SIGNAL, // the kernel's, which holds the interrupted registers
};

struct frame_rule {
  uintptr_t function; // its start
  int32_t end_offset;
  // Where these are saved, as offsets from the frame's end; 0 if still in a register.
  int32_t return_address, frame_pointer;
  int16_t lowest_saved; // the same for the register that was saved last
  uint8_t base;         // enum frame_base
  uint8_t shape : 7;    // enum frame_shape
  bool is_outermost : 1;
};

// From any thread. Hold no lock: this may ask the dynamic loader for its modules.
struct frame_rule frame_rule_at(uintptr_t instruction);
