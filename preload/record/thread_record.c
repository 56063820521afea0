#include "preload/record/thread_record.h"

#include <sys/prctl.h>
#include <unistd.h>

#include "preload/clock.h"
#include "preload/record/history.h"
#include "preload/record/timeline.h"
#include "preload/stack/modules.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"

enum {
  THREAD_RECORD_LIMIT = 256,
  FLUSH_PERIOD_MS = 4,
  SLOW_CALL_US = 3,
  LONG_CALL_MS = 200,
};

static PER_PROCESS atomic_uint record_count;

// The main thread's time counts from the start of the process.
static void take_over(struct profile_thread *record) {
  record->tid = thread_id();
  record->start_tick = record->tid == getpid() ? 0 : ticks_now();
  record->end_tick = 0;
}

void thread_record_begin(struct thread *thread) {
  struct profile_thread *record = thread->record;
  bool has_rows = thread->record_ref; // if so, its first call will not publish a record
  if (has_rows && record_count >= THREAD_RECORD_LIMIT) {
    record->earlier_ticks += record->end_tick - (record->start_tick ?: store_header()->start_tick);
    record->earlier_threads++;
  } else {
    thread->early_record = (struct profile_thread){0};
    thread->record = record = &thread->early_record;
    thread->record_ref = 0;
    thread->slow_call_ticks = UINT64_MAX;
  }
  take_over(record);
  if (has_rows) thread_record_publish(thread);
  thread->slow_from_tick = thread->next_flush_tick = 0;
}

void thread_record_publish(struct thread *thread) {
  if (thread->record != &thread->early_record) return;
  prctl(PR_GET_NAME, thread->early_record.name);
  thread->record = store_add(RECORD_THREAD, thread->record, sizeof *thread->record, NULL, 0);
  thread->record_ref = store_ref(thread->record);
  thread->slow_call_ticks = ticks_in_ms(SLOW_CALL_US) / 1000;
  record_count++;
}

void thread_record_end(struct thread *thread) {
  thread->record->call = 0;
  thread->record->end_tick = ticks_now();
  if (!thread->record_ref) return;
  prctl(PR_GET_NAME, thread->record->name);
  history_flush(thread, thread->record->end_tick);
}

SLOW_PATH void thread_record_refresh(struct thread *thread, uint64_t now) {
  clock_stamp(store_header());
  prctl(PR_GET_NAME, thread->record->name);
  history_flush(thread, now);
  thread->next_flush_tick = now + ticks_in_ms(FLUSH_PERIOD_MS);
  thread->slow_from_tick = timeline_is_on() ? 0 : thread->next_flush_tick;
}

// A call that was not expected to block has no stack, but its return address is known.
__attribute__((no_sanitize("thread"))) static void name_caller_of_long_call(struct thread *thread) {
  struct profile_thread *record = thread->record;
  union call_marker seen = {.both = __atomic_load_n(call_marker_of(record), __ATOMIC_ACQUIRE)};
  uint64_t start = record->call_start_tick;
  if (!seen.row || seen.stack || start + ticks_in_ms(LONG_CALL_MS) > ticks_now()) return;
  struct profile_frame caller = modules_locate(thread->caller);
  union call_marker named = {{seen.row, stack_of_frames(&caller, 1)}};
  if (__atomic_load_n(&record->call_start_tick, __ATOMIC_ACQUIRE) != start) return;
  record->call_cause = CAUSE_COUNT;
  __atomic_compare_exchange_n(call_marker_of(record), &seen.both, named.both, false,
                              __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

void heartbeat(void) {
  clock_stamp(store_header());
  for (struct thread *thread = threads_first(); thread; thread = thread->next)
    name_caller_of_long_call(thread);
}

void time_record(struct call *call, enum time_cause cause, uint64_t ticks) {
  struct thread *thread = call->thread;
  // Only CUDA's runtime leaves the accounting to the calls below it.
  if (UNLIKELY(call->outer_levels & ~LEVEL_CUDA_RUNTIME)) return;
  thread->record->ticks[cause] += ticks;
  if (LIKELY(call->start >= thread->flushed_tick))
    thread->unflushed[HISTORY_CAUSES + cause] += ticks;
  else
    history_add(HISTORY_CAUSES + cause, call->start, call->start + call->ticks, ticks);
}
