// One call of a wrapped function, from entering its wrapper to leaving it.
#pragma once

#include <errno.h>

#include "preload/processor.h"
#include "preload/record/thread.h"
#include "preload/route/function.h"

struct call {
  struct function *function;
  void *real;
  const void *caller; // the return address
  struct thread *thread;
  struct call *outermost;    // itself, unless nested in a call of another level
  uint64_t start, ticks;     // of the real call
  uint64_t requested_bytes;  // an allocating handler sets this first, in case memory runs out
  struct profile_calls *row; // NULL if it is nested, or if there is no profile yet
  unsigned outer_levels;
  int saved_errno; // the program's errno, which our own calls must not change
  bool has_line;   // of the outermost call: a recorder has counted it under its stack
  bool may_block;
};

// The two fields of a thread's record that say which call it is in. They change in one store.
union call_marker {
  struct {
    profile_ref row, stack;
  };
  uint64_t both;
};

typedef uint64_t __attribute__((may_alias)) call_marker_word;

static inline call_marker_word *call_marker_of(struct profile_thread *record) {
  return (call_marker_word *)&record->call;
}

struct call_context {
  unsigned levels;        // a bit for each level that the thread is inside
  struct call *outermost; // this and its frame are meaningful while levels is not 0
  void *frame, *frames_return_address;
};

#define ALL_LEVELS (~0U)

extern PER_THREAD struct call_context call_context;

// Resets the thread's call context, and records a gap.
void call_was_abandoned(void);

// A wrapper asks this first. A thread that left a call by longjmp or an exception still seems to be
// inside it. That case is recognised by the new call being no deeper on the stack than the old one,
// or by the old call's frame having been overwritten.
INLINED bool call_is_nested(enum level level) {
  if (LIKELY(!(call_context.levels & level))) return false;
  if (call_context.levels == ALL_LEVELS) return true;
  // The outer wrapper's frame holds at least its struct call.
  bool is_deeper =
      (uintptr_t)__builtin_dwarf_cfa() + sizeof(struct call) < (uintptr_t)call_context.frame;
  if (LIKELY(is_deeper && frame_returns_to(call_context.frame, call_context.frames_return_address)))
    return true;
  call_was_abandoned();
  return false;
}

// False if the call must pass through unseen. Otherwise call_leave must follow.
INLINED bool call_enter(struct call *call, enum level level, struct function *function, void *real,
                        const void *caller) {
  unsigned levels = call_context.levels;
  if (levels & level) return false;
  call->thread = thread_self();
  if (UNLIKELY(!call->thread)) return false;
  call->saved_errno = *thread_errno;
  call->function = function;
  call->real = real;
  call->caller = caller;
  call->requested_bytes = call->ticks = 0;
  call->has_line = call->may_block = false;
  call->outer_levels = levels;
  if (LIKELY(!levels)) {
    call_context.outermost = call;
    call_context.frame = __builtin_dwarf_cfa();
    call_context.frames_return_address = __builtin_return_address(0);
  }
  call->outermost = call_context.outermost;
  call_context.levels = levels | level;
  return true;
}

// Stores only if errno changed: the next call's load of errno would wait for the store.
static inline void call_restore_errno(const struct call *call) {
  if (UNLIKELY(*thread_errno != call->saved_errno)) *thread_errno = call->saved_errno;
}

// Counts a call that no other recorder knows under its stack. A slow call gets this by itself.
void line_record(struct call *call);

static inline void call_leave(struct call *call) {
  if (UNLIKELY(call->ticks >= call->thread->slow_call_ticks) && !call->has_line) line_record(call);
  call_context.levels = call->outer_levels;
  call_restore_errno(call);
}

// For a handler, before a real call that may wait for the device or take long, such as a wait, a
// blocking copy or a build. If it never returns, the profile then has its whole stack, and its
// time under `cause`: CAUSE_WAITING, CAUSE_COMPILING or CAUSE_COMMUNICATING.
void call_may_block(struct call *call, enum time_cause cause);

struct profile_calls *call_first_row(struct call *call);

// call_start and call_end go right around the real call. `status` is 0 for success.
static inline void call_start(struct call *call) {
  struct thread *thread = call->thread;
  struct profile_calls *row = NULL;
  if (LIKELY(!call->outer_levels)) {
    row = thread->calls[atomic_load_explicit(&call->function->row, memory_order_relaxed)];
    if (UNLIKELY(!row)) row = call_first_row(call);
  }
  call->row = row;
  call_restore_errno(call);
  call->start = ticks_now();
  if (UNLIKELY(!row)) return;
  atomic_store_explicit(&thread->caller, call->caller, memory_order_relaxed);
  __atomic_store_n(&thread->record->call_start_tick, call->start, __ATOMIC_RELAXED);
  __atomic_store_n(&thread->record->call, row->self, __ATOMIC_RELEASE);
}

static inline void call_count(const struct call *call) {
  struct profile_thread *record = call->thread->record;
  __atomic_store_n(call_marker_of(record), 0, __ATOMIC_RELAXED);
  record->call_ticks += call->ticks;
  call->row->count++;
  call->row->ticks += call->ticks;
}

void call_count_slowly(struct call *call, int status);

static inline void call_end(struct call *call, int status) {
  uint64_t end = ticks_now();
  call->saved_errno = *thread_errno;
  // A thread can move between processors whose counters differ slightly.
  call->ticks = end > call->start ? end - call->start : 0;
  if (UNLIKELY(status || !call->row || end >= call->thread->slow_from_tick))
    call_count_slowly(call, status);
  else
    call_count(call);
}

static inline const struct api *call_api(const struct call *call) {
  return call->function->library->api;
}

// True where one GPU API is built on another, and this call is the lower one's.
static inline bool call_serves_another_api(const struct call *call) {
  return call->outer_levels & (LEVEL_OPENCL | LEVEL_LEVEL_ZERO);
}

// Around gputrace's own use of an API outside any wrapper of that level: none of it is counted.
static inline struct call_context own_work_begin(void) {
  struct call_context outer = call_context;
  call_context.levels = ALL_LEVELS;
  return outer;
}

// Around a callback of the program that a driver may run inside a call: its calls are counted.
static inline struct call_context program_callback_begin(void) {
  struct call_context outer = call_context;
  call_context.levels = 0;
  return outer;
}

// Undoes own_work_begin or program_callback_begin.
static inline void call_context_restore(struct call_context outer) { call_context = outer; }

// Tells that a device listing showed the program a GPU.
void gpu_listed(void);
