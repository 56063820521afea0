// What a thread does between waiting for the device and its next launch: how much of its work
// could have overlapped the device's.
#pragma once

#include "preload/record/call.h"
#include "preload/record/thread_evidence.h"

void after_wait_close(const struct call *call, profile_ref launch_site);

// After a wait, or a download that blocked.
void after_wait_open(const struct call *call, profile_ref site, uint64_t waiting_ticks);

static inline bool has_open_wait(const struct thread *thread) {
  return thread->evidence && thread->evidence->wait.site;
}

// Call for a download or a map. The waits just before and after it are needed for its result.
static inline void after_wait_read(const struct call *call) {
  struct thread_evidence *evidence = thread_evidence(call->thread);
  if (!evidence) return;
  evidence->wait.was_read = true;
  evidence->read_mark = call->thread->activity.kernel_submissions + 1;
}

static inline bool has_read_since_launch(const struct thread *thread) {
  return thread->evidence && thread->evidence->read_mark > thread->activity.kernel_submissions;
}
