// What a thread's slot remembers for the recorders behind the findings.
#pragma once

#include "preload/record/thread.h"

struct thread_evidence {
  struct map object_rows, objects_by_key;
  struct map trends, after_waits;
  struct open_wait {
    profile_ref site; // 0 once a launch has followed the wait
    bool was_read;
    uint64_t end_tick, waiting_ticks;
  } wait;
  struct downloads *downloads;
  uint64_t read_mark;   // 1 + the thread's launch count at its latest download or map
  bool awaits_download; // a non-blocking download has been submitted since the last wait
};

struct thread_evidence *thread_evidence_add(struct thread *thread);

// NULL if memory ran out.
static inline struct thread_evidence *thread_evidence(struct thread *thread) {
  return LIKELY(thread->evidence) ? thread->evidence : thread_evidence_add(thread);
}
