// The program's stack at a call, stored once however often it is seen.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/record/call.h"
#include "preload/stack/known_stacks.h"

// It starts at the outermost call's caller. 0, for an "other" row, once the table of stacks is
// full. Hold no lock: this may call the dynamic loader.
profile_ref stack_of_call(const struct call *call);

// The same in two steps, for callers that keep their own table by the key.
struct stack_key {
  uint64_t value; // equal for equal stacks
  bool is_guess;  // the stack is one that cannot be recognised, and too many have been unwound
  struct stack_memo *memo; // of this stack and function, or NULL. Good until the next key
};
struct stack_key stack_identify(const struct call *call);
struct stack_key stack_identify_exactly(const struct call *call); // never a guess
profile_ref stack_of_key(const struct call *call, struct stack_key key);

// Each recorder's tags have their own low bits.
enum memo_user { MEMO_SITE = 1, MEMO_ACCOUNT, MEMO_OBJECTS, MEMO_USER_BITS = 2 };

static inline uint64_t memo_tag(enum memo_user user, uint64_t bits) {
  return bits << MEMO_USER_BITS | user;
}

static inline bool memo_holds(struct stack_key key, uint64_t tag) {
  return key.memo && key.memo->tag == tag;
}

// For a hook that is no call of an API. `caller` is its return address.
profile_ref stack_of_caller(struct thread *thread, const void *caller);

// The thread's Python frames alone, then its origin. NULL if there are none.
const struct profile_stack *stack_of_script(struct thread *thread);

// While a thread works for a line that ran elsewhere, that line's stack continues its own.
struct stack_origin {
  const struct profile_stack *stack; // NULL for none
  const void *base;                  // a return address, from which on its own frames are left out
};

// NULL if memory ran out. The thread itself may change it.
struct stack_origin *stack_origin_of(struct thread *thread);

// Set by a framework's hooks. It is given the native frames of each new stack, as far as the first
// of Python, and returns the text that names their operator, or 0.
extern profile_ref (*stack_operator_namer)(void *const *addresses, size_t count);

// For frames that were read some other way. Any thread may call it.
profile_ref stack_of_frames(const struct profile_frame *frames, uint32_t depth);

void stack_thread_ended(struct thread *thread);
