// The program's stack at a call, stored once however often it is seen.
#pragma once

#include "preload/python/interpreter.h"
#include "preload/record/call.h"
#include "preload/stack/known_stacks.h"

// The stack starts at the outermost call's caller. Returns 0, for an "other" row, once the table of
// stacks is full. Hold no lock: this may call the dynamic loader.
profile_ref stack_of_call(const struct call *call);

// The same in two steps, for callers that keep their own table by the key.
struct stack_key {
  uint64_t value; // equal for equal stacks
  bool is_guess;  // not unwound: the stack cannot be recognised, and too many such were unwound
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

// For a hook that is not an API call. `caller` is the hook's return address.
profile_ref stack_of_caller(struct thread *thread, const void *caller);

// The thread's Python frames alone, then its origin. NULL if there are none.
const struct profile_stack *stack_of_script(struct thread *thread);

// While a thread works on behalf of a line that ran on another thread, that line's stack is
// appended to the thread's own.
struct stack_origin {
  const struct profile_stack *stack; // NULL for none
  const void *base; // a return address: the thread's own frames from there outwards are left out
};

// NULL if memory ran out. The thread itself may change it.
struct stack_origin *stack_origin_of(struct thread *thread);

// Set by a framework's hooks. Given the native frames of each new stack, up to the first Python
// frame, it returns the text that names their operator, or 0.
extern profile_ref (*stack_operator_namer)(void *const *addresses, size_t count);

// For frames that were read some other way. Any thread may call it.
profile_ref stack_of_frames(const struct profile_frame *frames, uint32_t depth);

void stack_thread_ended(struct thread *thread);
