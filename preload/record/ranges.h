// Named stretches of time that the program marks itself. None of this changes errno, and a process
// that has not used a GPU gets no rows.
#pragma once

#include "preload/record/thread.h"

// A range within the ranges around it. It lasts as long as the process, so a command can keep it.
struct range_scope;

// For a completed command. One thread at a time calls it.
void range_add_device_time(const struct range_scope *scope, uint64_t ns);

// Ranges that nest on the calling thread, and count its work. A pop ends the innermost range with
// the same tag, if any. A NULL name pushes a placeholder. False if the range was not kept.
bool range_push(const void *tag, const char *name, bool may_cross);
void range_pop(const void *tag);
void range_retag(const void *old_tag, const void *tag);
const char *range_innermost_name(void); // may be NULL

// Between range_borrow and range_give_back, the thread's work also counts in another thread's
// ranges. `scope` may be NULL.
struct activity range_borrow(struct thread *thread, struct range_scope *scope);
void range_give_back(struct thread *thread, const struct range_scope *scope,
                     struct activity before);

// Ranges that count the work of all threads, and that any thread may end.
struct range_start {
  uint64_t tick;
  struct activity activity;
};
struct range_start process_range_begin(void);
void process_range_finish(const struct range_start *start, const char *name);

void range_note_dropped(void);
