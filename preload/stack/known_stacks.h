// Recognises a native stack that has been unwound before, by the return addresses that lie in it.
//
// Two calls with the same return address, made at the same depth, have the same stack if each outer
// return address is still in its place. Checking that takes a load for each frame, where unwinding
// takes many times as long.
#pragma once

#include "preload/stack/unwinder.h"
#include "report/format/profile.h"
#include "report/support/map.h"

// One thread's. Zeroed, it is empty.
struct known_stacks {
  struct map points;
  size_t bytes;
};

// The row that a recorder last found for one stack, which spares it a look-up in its own table.
struct stack_memo {
  uint64_t tag;      // all else that the row depends on
  void *row;         // NULL at first
  profile_ref ref;   // of the row
  profile_ref stack; // whatever the tag; 0 until it has been needed
};

struct known_stack {
  struct known_stack *next;
  uint64_t key;
  struct stack_memo memo;
  size_t count;
  struct slot {
    size_t index; // in words from the base
    uintptr_t address;
  } slots[];
};

// The calls with one return address at one depth.
struct call_point {
  struct known_stack *known;
  uint32_t known_count;
  // For stacks that cannot be recognised: `guess` is the key of the stack unwound last, and stands
  // in for `to_skip` more calls.
  uint32_t to_skip;
  uint64_t guess;
};

// NULL if memory ran out. It is good until the next call.
struct call_point *call_point_of(struct known_stacks *stacks, uint64_t point_key);

// `base` is an address in the wrapper's frame. NULL if the current stack is not known.
struct known_stack *known_stack_find(const struct call_point *point, const void *base);

// `slots` are where the outer return addresses lie. False if the stack could not be recognised
// later, as on a fiber.
bool known_stack_add(struct known_stacks *stacks, struct call_point *point, const void *base,
                     const struct stack_bounds *bounds, const uintptr_t *const *slots, size_t count,
                     uint64_t key);

void known_stacks_clear(struct known_stacks *stacks);
