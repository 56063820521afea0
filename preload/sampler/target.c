#include "preload/sampler/target.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "preload/clock.h"
#include "preload/options.h"
#include "preload/record/call.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "preload/sampler/probe.h"
#include "preload/sampler/python.h"
#include "preload/sampler/sampler.h"
#include "preload/sampler/samples.h"
#include "preload/sampler/stacks.h"
#include "preload/sampler/task.h"
#include "preload/store/store.h"

enum { LASTING_CALL_MS = 20 };

struct target {
  const struct thread *thread;
  struct profile_latest_sample *record;
  struct task task; // its tid is 0 while no thread is watched
  struct probe probe;
  struct profile_position position; // of the latest sample
  sample_id latest;                 // 0 before the thread's first
  uint64_t call_start_tick;         // of the call that it was in then
  sample_id first_without_next_call;
  struct python_target python;
};

// What the thread's own record says at this moment.
struct thread_status {
  int tid; // 0 if it has ended, or should not be sampled
  union call_marker call;
  const void *caller;
  uint64_t call_start_tick;
};

struct target *target_create(const struct thread *thread) {
  struct target *target =
      mmap(NULL, sizeof *target, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (target == MAP_FAILED) {
    gap_out_of_memory();
    return NULL;
  }
  target->thread = thread;
  target->record = STORE_ADD(RECORD_LATEST_SAMPLE, profile_latest_sample, .count = 0);
  return target;
}

void target_add_cost(struct target *target, uint64_t ns) { target->record->cost_ns += ns; }

void target_forget_descriptors(struct target *target) {
  target->probe.event = -1;
  probe_close(&target->probe);
  target->task.tid = 0;
}

// The thread writes these without a lock. A stale value costs one sample.
__attribute__((no_sanitize("thread"))) static struct thread_status
status_of(const struct thread *thread) {
  static PER_PROCESS int main_tid;
  if (!main_tid) main_tid = getpid();
  struct profile_thread *record = __atomic_load_n(&thread->record, __ATOMIC_ACQUIRE);
  bool matters = record->submissions || record->tid == main_tid || thread->sampled->communicates;
  return (struct thread_status){matters && !record->end_tick ? record->tid : 0,
                                {.both = __atomic_load_n(call_marker_of(record), __ATOMIC_ACQUIRE)},
                                thread->caller,
                                record->call_start_tick};
}

static void publish(struct target *target) {
  struct profile_latest_sample *record = target->record;
  record->latest[(record->count + 1) % 2] =
      (struct profile_sighting){target->position, target->task.tid, .tick = ticks_now()};
  __atomic_store_n(&record->count, record->count + 1, __ATOMIC_RELEASE);
}

static void watch(struct target *target, int tid) {
  if (target->task.tid) task_close(&target->task);
  probe_close(&target->probe);
  target->task.tid = 0;
  target->position = (struct profile_position){0};
  target->latest = target->first_without_next_call = 0;
  if (tid)
    task_open(&target->task, tid);
  else
    publish(target);
}

void target_note_next_call(struct target *target) {
  const struct sampled_thread *sampled = target->thread->sampled;
  if (!target->first_without_next_call || sampled->wants_call) return;
  if (sampled->tid == target->task.tid)
    samples_set_next_call(target->first_without_next_call, target->thread->number,
                          sampled->next_call);
  target->first_without_next_call = 0;
}

// Drops the frames inside a wrapped call. False if there are none.
static bool start_at_caller(struct native_stack *native) {
  size_t first = 0;
  while (first < native->count && !linker_is_ours((const void *)native->addresses[first])) first++;
  if (first == native->count) return false;
  native->count -= first;
  native->is_of_running = false;
  memmove(native->addresses, native->addresses + first, native->count * sizeof *native->addresses);
  return true;
}

// A call that was not expected to block has no stack. If it lasts, it is given the sample's stack.
__attribute__((no_sanitize("thread"))) static void give_call_stack(const struct target *target,
                                                                   profile_ref stack) {
  struct profile_thread *record = target->thread->record;
  union call_marker bare = {{target->position.call, 0}}, named = {{bare.row, stack}};
  if (!bare.row || !stack || *call_marker_of(record) != bare.both ||
      record->call_start_tick != target->call_start_tick ||
      target->call_start_tick + ticks_in_ms(LASTING_CALL_MS) > ticks_now())
    return;
  record->call_cause = CAUSE_COUNT;
  __atomic_compare_exchange_n(call_marker_of(record), &bare.both, named.both, false,
                              __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

// The probe caught the thread a moment after its latest sample. Returns that stack, or 0.
static profile_ref collect_probe(struct target *target) {
  static struct native_stack native;
  if (!probe_collect(&target->probe, &native)) return 0;
  // If the thread had entered or left a call by then, this stack does not belong to the sample.
  if (start_at_caller(&native) != !!target->position.call) return 0;
  profile_ref stack = sampled_stack(&native, NULL);
  if (stack) samples_set_stack(target->latest, stack);
  give_call_stack(target, stack);
  return stack;
}

static enum python_reading read_python(struct target *target, bool is_blocked) {
  const struct sampled_thread *sampled = target->thread->sampled;
  if (!python_hosted || sampled->tid != target->task.tid) return PYTHON_ABSENT;
  target->python.state = sampled->python_state;
  target->python.owner = sampled->python_owner;
  return python_sample(python_hosted, &target->python, is_blocked);
}

// 0 if there are no frames to be had now.
static profile_ref read_stack(struct target *target, struct task_state found,
                              struct thread_status at) {
  static struct native_stack native;
  bool is_blocked = found.stack_pointer;
  native.count = 0;
  if (is_blocked && !memory_is_refused())
    native_unwind_blocked(found.instruction, found.stack_pointer, &native);
  if (native.count == 1) native.count = 0; // libc's function alone says no more than the state
  enum python_reading reading = read_python(target, is_blocked);
  if (is_blocked && task_has_run(&target->task)) reading = PYTHON_DROPPED;
  if (reading == PYTHON_DROPPED) {
    target->record->dropped += !memory_is_refused();
    return 0;
  }
  if (reading != PYTHON_READ && !is_blocked) probe_arm(&target->probe, target->task.tid);
  if (at.call.row && !start_at_caller(&native))
    native = (struct native_stack){1, {(uintptr_t)at.caller}, false};
  if (reading == PYTHON_READ) return sampled_stack(&native, python_hosted);
  return native.count ? sampled_stack(&native, NULL) : 0;
}

static struct profile_position locate(struct target *target, struct thread_status at) {
  bool has_run = task_has_run(&target->task);
  struct profile_position position = target->position;
  bool was_found_blocked = target->latest && state_is_blocked(position.state) && position.stack;
  if (!has_run && was_found_blocked) return position;
  struct task_state found = task_read_state(&target->task, has_run);
  position = (struct profile_position){.stack = at.call.row ? at.call.stack : 0,
                                       .call = at.call.row,
                                       .state = found.state,
                                       .thread = target->thread->number};
  if (!position.stack && options.stacks != STACKS_NONE)
    position.stack = read_stack(target, found, at);
  if (status_of(target->thread).call.row != at.call.row) position.stack = position.call = 0;
  if (!position.stack) position.call_before = target->thread->sampled->latest_call;
  return position;
}

void target_sample(struct target *target, uint64_t ticks) {
  struct thread_status at = status_of(target->thread);
  profile_ref caught = collect_probe(target);
  target_note_next_call(target);
  if (at.tid != target->task.tid) watch(target, at.tid);
  if (!at.tid) return;
  bool has_called = !atomic_exchange(&target->thread->sampled->wants_call, true);
  target->position = locate(target, at);
  target->call_start_tick = at.call_start_tick;
  if (!target->probe.is_armed) give_call_stack(target, target->position.stack);
  target->latest = sample_add(target->position, ticks);
  if (!target->position.stack && !target->first_without_next_call)
    target->first_without_next_call = target->latest;
  // Until this sample's own stack is caught, the previous sample's is the best guess.
  if (target->probe.is_armed && caught && !has_called) target->position.stack = caught;
  publish(target);
}
