// A thread's record in the profile: who it is, where its time went, and the call that it is in.
#pragma once

#include "preload/record/call.h"

// When a thread takes a slot, and when it gives the slot up.
void thread_record_begin(struct thread *thread);
void thread_record_end(struct thread *thread);

// Moves the record into the profile, which must have begun. Only threads that call an API get one.
void thread_record_publish(struct thread *thread);

// Every few milliseconds of a thread's activity.
void thread_record_refresh(struct thread *thread, uint64_t now);

// Keeps the wall time current, and gives calls that are taking long a stack. A periodic task.
void heartbeat(void);

// Counts part of a call's time under its cause.
void time_record(struct call *call, enum time_cause cause, uint64_t ticks);

static inline void waiting_record(struct call *call, uint64_t ticks) {
  struct profile_thread *record = call->thread->record;
  time_record(call, CAUSE_WAITING, ticks);
  if (ticks > record->longest_call_ticks) record->longest_call_ticks = ticks;
}
