// Samples the threads that submit work, from a thread of our own: with no signal and no ptrace.
#pragma once

#include "preload/record/thread.h"

// What a thread tells the sampler. It belongs to a slot.
struct sampled_thread {
  _Atomic profile_ref latest_call; // the stack of the latest call
  _Atomic profile_ref next_call;   // the stack of the first call since the sampler set `wants_call`
  atomic_bool wants_call;
  atomic_bool communicates;
  _Atomic int tid; // the thread that python_state and python_owner belong to
  _Atomic uintptr_t python_state, python_owner;
};

void sampler_note_call_slowly(struct thread *thread, profile_ref stack);

// For each call whose stack was taken. Hold no lock.
static inline void sampler_note_call(struct thread *thread, profile_ref stack) {
  struct sampled_thread *sampled = thread->sampled;
  if (UNLIKELY(!sampled || atomic_load_explicit(&sampled->wants_call, memory_order_relaxed)))
    sampler_note_call_slowly(thread, stack);
  else
    atomic_store_explicit(&sampled->latest_call, stack, memory_order_relaxed);
}

// Has the thread sampled although it may submit nothing. Hold no lock.
void sampler_note_communication(struct thread *thread);
