#include "preload/housekeeping.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/own_threads.h"
#include "preload/record/call.h"
#include "preload/record/gaps.h"

enum {
  TASK_LIMIT = 16,
  LAST_THREAD_CHECK_MS = 200,
  STOP_TIMEOUT_MS = 500,
  FORK_TIMEOUT_MS = 100,
  END_TIMEOUT_MS = 2000,
};

// The SHARED thread runs whenever any of the others does, and ends last: the process exits on its
// last thread, which needs the program's descriptors for that.
enum role { SHARED, ISOLATED, FILE_IO, ROLE_COUNT };

// Small stacks, since mlockall and ulimit -v count a stack's whole size.
static const struct {
  const char *name;
  size_t stack_bytes;
} roles[ROLE_COUNT] = {
    {"gputrace", 512 << 10}, {"gputrace-watch", 128 << 10}, {"gputrace-io", 128 << 10}};

struct background_task {
  void (*run)(void);  // NULL in a free slot
  uint64_t period_ns; // 0 to run once
  uint64_t due_ns;
};

struct worker {
  struct background_task tasks[TASK_LIMIT];
  bool has_thread;
  _Atomic int tid;          // while the thread surely exists
  _Atomic int last_tid;     // of the latest thread, which may have ended
  _Atomic uint32_t changes; // the thread sleeps on this
  struct lock running;      // held during a task
};

static PER_PROCESS struct {
  struct lock lock; // guards the tasks, has_thread and `ending`
  struct worker workers[ROLE_COUNT];
  unsigned ending; // how many callers want no thread
  atomic_bool stopped, program_has_ended;
  sigset_t programs_mask;
} housekeeping;

// Of the thread that is forking.
static PER_THREAD struct { bool holds[FILE_IO], ended_threads; } fork_state;

static void wake(struct worker *worker) {
  worker->changes++;
  futex_wake(&worker->changes, 1);
}

static struct background_task *earliest_task(struct worker *worker) {
  struct background_task *earliest = NULL;
  for (struct background_task *task = worker->tasks; task < worker->tasks + TASK_LIMIT; task++)
    if (task->run && !(task->period_ns && housekeeping.stopped) &&
        (!earliest || task->due_ns < earliest->due_ns))
      earliest = task;
  return earliest;
}

static void run_task(struct worker *worker, struct background_task task) {
  lock_take(&worker->running);
  if (!(task.period_ns && housekeeping.stopped)) task.run();
  lock_drop(&worker->running);
}

// Runs one task, or sleeps until one is due. False once the thread should end.
static bool work_or_sleep(struct worker *worker) {
  uint64_t now = monotonic_ns();
  lock_take(&housekeeping.lock);
  uint32_t changes = worker->changes;
  struct background_task *next = earliest_task(worker),
                         task = next ? *next : (struct background_task){0};
  bool goes_on = worker->has_thread =
      !housekeeping.ending && (next || worker != &housekeeping.workers[FILE_IO]);
  bool is_due = goes_on && next && task.due_ns <= now;
  if (!goes_on) worker->tid = 0;
  if (is_due && !task.period_ns) next->run = NULL;
  // Runs that were missed are dropped, and the rhythm is kept.
  if (is_due && task.period_ns)
    next->due_ns = now + task.period_ns - (now - task.due_ns) % task.period_ns;
  lock_drop(&housekeeping.lock);
  if (is_due)
    run_task(worker, task);
  else if (goes_on)
    futex_wait(&worker->changes, changes, next ? task.due_ns : NO_DEADLINE);
  return goes_on;
}

static void await_kernels_end_of(int tid, uint64_t deadline) {
  while (tid && !syscall(SYS_tgkill, getpid(), tid, 0) && monotonic_ns() < deadline)
    sleep_briefly();
}

static bool has_thread(struct worker *worker) {
  lock_take(&housekeeping.lock);
  bool has = worker->has_thread;
  lock_drop(&housekeeping.lock);
  return has;
}

static void await_threads(void) {
  uint64_t deadline = deadline_in_ms(END_TIMEOUT_MS);
  for (struct worker *worker = housekeeping.workers; worker < housekeeping.workers + ROLE_COUNT;
       worker++) {
    while (has_thread(worker) && monotonic_ns() < deadline) sleep_briefly();
    await_kernels_end_of(worker->last_tid, deadline);
  }
}

static void *outlive_own_threads(void *unused) {
  await_threads();
  return unused;
}

static bool ask_threads_to_end(void) {
  bool had_any = false;
  lock_take(&housekeeping.lock);
  for (size_t role = 0; role < ROLE_COUNT; role++) had_any |= housekeeping.workers[role].has_thread;
  housekeeping.ending += had_any;
  lock_drop(&housekeeping.lock);
  for (size_t role = 0; had_any && role < ROLE_COUNT; role++) wake(&housekeeping.workers[role]);
  return had_any;
}

static size_t own_thread_count(void) {
  size_t count = 0;
  for (size_t role = 0; role < ROLE_COUNT; role++) count += housekeeping.workers[role].tid != 0;
  return count;
}

// After main calls pthread_exit, the program's exit handlers run on the last thread to end. That
// thread must have an ordinary stack and signal mask, so we start one for the purpose.
static void end_if_program_has(void) {
  size_t own_count = own_thread_count();
  if (!only_own_threads_remain(own_count) || own_thread_count() != own_count) return;
  housekeeping.program_has_ended = true;
  ask_threads_to_end();
  own_thread_create(outlive_own_threads, NULL, 0, &housekeeping.programs_mask);
}

static void *work(void *argument) {
  struct worker *worker = argument;
  enum role role = worker - housekeeping.workers;
  worker->last_tid = worker->tid = thread_id();
  if (role != SHARED) own_thread_isolate_descriptors();
  own_thread_settle(roles[role].name);
  struct call_context outer = own_work_begin();
  while (work_or_sleep(worker)) {
  }
  call_context_restore(outer);
  return NULL;
}

// ThreadSanitizer kills a process that starts a thread after a fork from one that had several.
static bool may_start_threads(void) { return !(is_under_tsan() && process_generation); }

// False if the worker needs a thread and cannot have one.
static bool start_thread(enum role role) {
  struct worker *worker = &housekeeping.workers[role];
  lock_take(&housekeeping.lock);
  bool starts = !worker->has_thread && !housekeeping.ending && earliest_task(worker);
  worker->has_thread |= starts;
  lock_drop(&housekeeping.lock);
  if (!starts) return true;
  sigset_t blocked;
  own_thread_signals(&blocked);
  if (may_start_threads() && !own_thread_create(work, worker, roles[role].stack_bytes, &blocked))
    return true;
  lock_take(&housekeeping.lock);
  worker->has_thread = false;
  lock_drop(&housekeeping.lock);
  return false;
}

// False if the table is full.
static bool set_task(enum role role, struct background_task task) {
  struct worker *worker = &housekeeping.workers[role];
  struct background_task *slot = NULL;
  lock_take(&housekeeping.lock);
  for (struct background_task *each = worker->tasks; each < worker->tasks + TASK_LIMIT; each++)
    if (each->run == task.run || (!slot && !each->run)) slot = each;
  if (slot && slot->run && slot->due_ns < task.due_ns) task.due_ns = slot->due_ns;
  if (slot) *slot = task;
  bool is_asleep = worker->has_thread;
  lock_drop(&housekeeping.lock);
  if (is_asleep) wake(worker);
  return slot;
}

static struct background_task periodic(void (*run)(void), unsigned period_ms) {
  uint64_t period_ns = (period_ms ?: 1) * 1000000ULL;
  return (struct background_task){run, period_ns, monotonic_ns() + period_ns};
}

static bool add(enum role role, struct background_task task) {
  static PER_PROCESS atomic_bool has_begun;
  int saved_errno = errno;
  if (!atomic_exchange(&has_begun, true)) {
    pthread_sigmask(SIG_BLOCK, NULL, &housekeeping.programs_mask);
    set_task(SHARED, periodic(end_if_program_has, LAST_THREAD_CHECK_MS));
  }
  bool will_run = set_task(role, task) && start_thread(SHARED) && start_thread(role);
  errno = saved_errno;
  return will_run;
}

static void note_missing_thread(void) {
  GAP_RECORD_ONCE("no_thread", "gputrace could not run its background tasks, so some figures come "
                               "only at exit");
}

void housekeeping_add(void (*task)(void), unsigned period_ms) {
  if (!add(SHARED, periodic(task, period_ms))) note_missing_thread();
}

void housekeeping_add_isolated(void (*task)(void), unsigned period_ms) {
  if (!add(ISOLATED, periodic(task, period_ms))) note_missing_thread();
}

bool housekeeping_schedule_io(void (*task)(void), unsigned delay_ms) {
  // Whichever thread ends last calls exit, so no thread may start once the program has ended.
  return !housekeeping.program_has_ended &&
         add(FILE_IO, (struct background_task){task, 0, deadline_in_ms(delay_ms)});
}

void housekeeping_stop(void) {
  if (atomic_exchange(&housekeeping.stopped, true)) return;
  uint64_t deadline = deadline_in_ms(STOP_TIMEOUT_MS);
  for (size_t role = 0; role < FILE_IO; role++)
    if (lock_take_until(&housekeeping.workers[role].running, deadline))
      lock_drop(&housekeeping.workers[role].running);
}

bool housekeeping_end_threads(void) {
  int saved_errno = errno;
  bool had_any = ask_threads_to_end();
  if (had_any) await_threads();
  errno = saved_errno;
  return had_any;
}

void housekeeping_restart_threads(void) {
  int saved_errno = errno;
  lock_take(&housekeeping.lock);
  housekeeping.ending--;
  lock_drop(&housekeeping.lock);
  if (!start_thread(SHARED) || !start_thread(ISOLATED) || !start_thread(FILE_IO))
    note_missing_thread();
  errno = saved_errno;
}

void housekeeping_before_fork(void) {
  if (!housekeeping.workers[SHARED].last_tid && !is_under_tsan()) return;
  // Otherwise ThreadSanitizer would kill the child for starting a thread.
  fork_state.ended_threads = is_under_tsan() && housekeeping_end_threads();
  uint64_t deadline = deadline_in_ms(FORK_TIMEOUT_MS);
  for (size_t role = 0; role < FILE_IO; role++)
    fork_state.holds[role] = lock_take_until(&housekeeping.workers[role].running, deadline);
}

void housekeeping_after_fork(void) {
  bool is_parent = process_is_current();
  for (size_t role = 0; role < FILE_IO; role++)
    if (is_parent && fork_state.holds[role]) lock_drop(&housekeeping.workers[role].running);
  if (is_parent && fork_state.ended_threads) housekeeping_restart_threads();
  fork_state = (__typeof__(fork_state)){0};
}
