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
