// Catches the native stack of a thread that is running, where the system lets a process use perf
// events on itself. Armed, a probe has the kernel copy the thread's registers and the top of its
// stack once, a moment later. The thread gets no signal. For the sampler's thread alone.
#pragma once

#include <sys/types.h>

#include "preload/sampler/native.h"

// Zeroed, it is closed.
struct probe {
  struct perf_event_mmap_page *ring;
  int event;
  bool is_armed, copy_pending; // copy_pending: the kernel has yet to deliver a copy
  unsigned to_skip;
};

// False if it cannot be armed, now or ever.
bool probe_arm(struct probe *probe, pid_t tid);

// Disarms it. False if it caught nothing.
bool probe_collect(struct probe *probe, struct native_stack *stack);

void probe_close(struct probe *probe);
