// Files are reached by bare system calls. The program may have put its own functions in front of
// libc's, and those would take our descriptor numbers for the program's.

#include "preload/sampler/task.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload/own_threads.h"
#include "preload/record/gaps.h"

enum {
  SYSCALL_ARGUMENTS = 6,
  THREAD_CPU_CLOCK = 6, // in the low bits of a clock's id, below the thread's
};

static int open_of_task(pid_t tid, const char *name) {
  char path[64];
  snprintf(path, sizeof path, "/proc/self/task/%d/%s", tid, name);
  if (!own_thread_has_own_descriptors()) return -1;
  return (int)syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
}

static bool read_cpu_clock(pid_t tid, uint64_t *ns) {
  struct timespec time;
  if (clock_gettime((clockid_t)(~(unsigned)tid << 3 | THREAD_CPU_CLOCK), &time)) return false;
  *ns = time.tv_sec * 1000000000ULL + time.tv_nsec;
  return true;
}

static bool read_text(int file, char *text, size_t room) {
  long size = file < 0 ? -1 : syscall(SYS_pread64, file, text, room - 1, 0L);
  text[size < 0 ? 0 : size] = 0;
  return size > 0;
}

static void read_schedule(struct task *task) {
  char text[96], *rest;
  if (!read_text(task->schedule_file, text, sizeof text)) return;
  task->run_ns = strtoull(text, &rest, 10);
  task->queued_ns = strtoull(rest, NULL, 10);
}

void task_open(struct task *task, pid_t tid) {
  *task = (struct task){.tid = tid,
                        .syscall_file = open_of_task(tid, "syscall"),
                        .schedule_file = open_of_task(tid, "schedstat")};
  read_schedule(task);
  bool is_alive = read_cpu_clock(tid, &task->cpu_ns);
  if (task->syscall_file < 0 && is_alive)
    GAP_RECORD_ONCE("sampling_no_states",
                    "/proc/self/task cannot be read, so host samples tell only running from not "
                    "running, which is shown as sleeping, and blocked threads have no native "
                    "frames");
}

void task_close(struct task *task) {
  if (task->syscall_file >= 0) syscall(SYS_close, task->syscall_file);
  if (task->schedule_file >= 0) syscall(SYS_close, task->schedule_file);
}

bool task_has_run(struct task *task) {
  uint64_t before = task->cpu_ns;
  return !read_cpu_clock(task->tid, &task->cpu_ns) || task->cpu_ns != before;
}

// The kernel reports a thread as running whether or not it has a processor. So such samples are
// divided between the two states in the proportion of the scheduler's recent sums.
static enum host_state running_or_runnable(struct task *task) {
  uint64_t run_ns = task->run_ns, queued_ns = task->queued_ns;
  read_schedule(task);
  task->recent_run_ns = task->recent_run_ns / 2 + (double)(task->run_ns - run_ns);
  task->recent_queued_ns = task->recent_queued_ns / 2 + (double)(task->queued_ns - queued_ns);
  task->runnable_remainder +=
      task->recent_queued_ns / (task->recent_queued_ns + task->recent_run_ns + 1);
  if (task->runnable_remainder < 0.5) return HOST_RUNNING;
  task->runnable_remainder--;
  return HOST_RUNNABLE;
}

static enum host_state state_in_syscall(long number, const uintptr_t *arguments) {
  switch (number) {
  case SYS_futex:
  case SYS_flock:
  case SYS_fcntl:
  case SYS_semop:
  case SYS_semtimedop: return HOST_LOCK;
  case SYS_nanosleep:
  case SYS_clock_nanosleep:
  case SYS_restart_syscall:
  case SYS_rt_sigsuspend:
  case SYS_rt_sigtimedwait:
  case SYS_wait4:
  case SYS_waitid:
#ifdef SYS_pause
  case SYS_pause:
#endif
    return HOST_SLEEPING;
    // With no descriptors to watch, these are ways to sleep.
#ifdef SYS_select
  case SYS_select:
#endif
  case SYS_pselect6: return (int)arguments[0] ? HOST_IO : HOST_SLEEPING;
#ifdef SYS_poll
  case SYS_poll:
#endif
  case SYS_ppoll: return (int)arguments[1] ? HOST_IO : HOST_SLEEPING;
  default: return HOST_IO; // and a page fault, whose number is -1
  }
}

// The file holds "running", or the call's number, its arguments if any, and the two registers.
struct task_state task_read_state(struct task *task, bool has_run) {
  char text[256], *rest;
  if (!read_text(task->syscall_file, text, sizeof text))
    return (struct task_state){.state = has_run ? HOST_RUNNING : HOST_SLEEPING};
  long number = strtol(text, &rest, 10);
  if (rest == text) return (struct task_state){.state = running_or_runnable(task)};
  uintptr_t values[SYSCALL_ARGUMENTS + 2] = {0};
  size_t count = number < 0 ? 2 : SYSCALL_ARGUMENTS + 2;
  for (size_t i = 0; i < count; i++) values[i] = strtoull(rest, &rest, 16);
  return (struct task_state){state_in_syscall(number, values), values[count - 2],
                             values[count - 1]};
}
