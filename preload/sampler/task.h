// What the kernel says of another thread of this process. For the sampler's thread alone, whose
// table of descriptors is its own.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "report/format/host_samples.h"

struct task {
  pid_t tid;
  int syscall_file, schedule_file; // -1 where they cannot be had
  uint64_t cpu_ns;                 // at the latest task_has_run
  uint64_t run_ns, queued_ns;      // the scheduler's sums, as last read
  double recent_run_ns, recent_queued_ns, runnable_remainder;
};

struct task_state {
  enum host_state state;
  uintptr_t stack_pointer, instruction; // of a blocked thread; otherwise 0
};

void task_open(struct task *task, pid_t tid);
void task_close(struct task *task);

// Whether the thread has used a processor since the last call.
bool task_has_run(struct task *task);

// `has_run` is the latest result of task_has_run.
struct task_state task_read_state(struct task *task, bool has_run);

static inline bool state_is_blocked(enum host_state state) {
  return state != HOST_RUNNING && state != HOST_RUNNABLE;
}
