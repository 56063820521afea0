#include "preload/record/communication.h"

#include <stdlib.h>

#include "preload/record/gaps.h"
#include "preload/record/recording.h"
#include "preload/record/sites.h"
#include "preload/record/thread_record.h"
#include "preload/record/timeline.h"
#include "preload/sampler/sampler.h"
#include "preload/store/store.h"

// One thread's calls of one function.
struct communication_row {
  struct profile_collective_calls *record;         // `held`, until the thread notices `stored`
  struct profile_collective_calls *_Atomic stored; // NULL until the process has a profile
  const struct function *function;
  uint32_t thread;
  struct communication_row *next;
  struct profile_collective_calls held;
};

struct thread_communication {
  struct map rows; // by function
};

static PER_PROCESS struct {
  struct communication_row *_Atomic first;
  atomic_bool has_profile;
} rows;

// The row's thread may be counting meanwhile; it corrects the counts at its next call.
__attribute__((no_sanitize("thread"))) static void store(struct communication_row *row) {
  if (row->stored) return;
  profile_ref api = store_ref(api_record(row->function->library->api));
  struct profile_calls *calls =
      STORE_ADD(RECORD_CALLS, profile_calls, .api = api, .name = store_text(row->function->name),
                .thread = row->thread);
  struct profile_collective_calls *none = NULL,
                                  *stored = store_add(RECORD_COLLECTIVE_CALLS, &row->held,
                                                      sizeof row->held, NULL, 0);
  stored->calls = calls->self = store_ref(calls);
  if (!atomic_compare_exchange_strong(&row->stored, &none, stored)) stored->calls = 0;
}

void communication_write_held(void) {
  rows.has_profile = true;
  for (struct communication_row *row = rows.first; row; row = row->next) store(row);
  communicators_write_held();
}

SLOW_PATH static struct communication_row *add_row(const struct call *call) {
  struct thread *thread = call->thread;
  if (!thread->communication) thread->communication = calloc(1, sizeof *thread->communication);
  struct communication_row *row = thread->communication ? calloc(1, sizeof *row) : NULL;
  if (!row || !map_put(&thread->communication->rows, (uintptr_t)call->function, row)) {
    free(row);
    gap_out_of_memory();
    return NULL;
  }
  row->record = &row->held;
  row->function = call->function;
  row->thread = thread->number;
  row->next = rows.first;
  while (!atomic_compare_exchange_weak(&rows.first, &row->next, row)) {
  }
  return row;
}

SLOW_PATH static void move_to_profile(struct thread *thread, struct communication_row *row) {
  store(row);
  struct profile_collective_calls *stored = row->record = row->stored;
  stored->count = row->held.count;
  stored->bytes = row->held.bytes;
  stored->ticks = row->held.ticks;
  thread_record_publish(thread);
  sampler_note_communication(thread);
}

// Time that GPU calls below this one count under their own causes must not be counted again.
static uint64_t counted_ticks(const struct profile_thread *record) {
  uint64_t sum = 0;
  for (int cause = 0; cause < CAUSE_COUNT; cause++) sum += record->ticks[cause];
  return sum;
}

OUT_OF_LINE void communication_start(struct call *call, struct communication *communication) {
  struct thread *thread = call->thread;
  struct communication_row *row =
      thread->communication ? map_get(&thread->communication->rows, (uintptr_t)call->function)
                            : NULL;
  if (UNLIKELY(!row)) row = add_row(call);
  if (UNLIKELY(row && row->record == &row->held && rows.has_profile)) move_to_profile(thread, row);
  communication->row = row;
  communication->counted_ticks = counted_ticks(thread->record);
  call->row = NULL;
  call_restore_errno(call);
  call->start = ticks_now();
  if (communication->communicator)
    communicator_enter(communication->communicator, communication->operation, call->start);
  if (UNLIKELY(!row)) return;
  if (!(call->function->flags & FUNCTION_POLLS)) row->record->last_tick = call->start;
  if (UNLIKELY(call->outer_levels)) return;
  atomic_store_explicit(&thread->caller, call->caller, memory_order_relaxed);
  __atomic_store_n(&thread->record->call_start_tick, call->start, __ATOMIC_RELAXED);
  __atomic_store_n(&thread->record->call, row->record->calls, __ATOMIC_RELEASE);
}

// A stack costs too much for every call, so only those that take a while get a line.
OUT_OF_LINE static void record_slowly(struct call *call, const struct communication *communication,
                                      profile_ref calls) {
  struct thread *thread = call->thread;
  // A function's first call waits for the other ranks' start-up, which is no measure of what is
  // usual.
  if (call->ticks > thread->record->longest_call_ticks && communication->row->record->count > 1)
    thread->record->longest_call_ticks = call->ticks;
  if (call->ticks >= thread->slow_call_ticks)
    site_count(call, (struct site_sort){.kind = SITE_COMMUNICATION},
               communication->operation.bytes);
  if (timeline_is_on())
    timeline_add(thread, (struct profile_event){call->start, call->ticks, 0, calls, EVENT_CALL, 0});
  uint64_t now = call->start + call->ticks;
  if (now >= thread->next_flush_tick) thread_record_refresh(thread, now);
}

OUT_OF_LINE void communication_end(struct call *call, const struct communication *communication,
                                   bool failed) {
  uint64_t end = ticks_now();
  call->saved_errno = *thread_errno;
  call->ticks = end > call->start ? end - call->start : 0;
  if (UNLIKELY(failed) && communication->communicator)
    communicator_take_back(communication->communicator);
  if (UNLIKELY(!communication->row)) return;
  struct profile_collective_calls *record = communication->row->record;
  record->count++;
  record->bytes += failed ? 0 : communication->operation.bytes;
  record->ticks += call->ticks;
  if (UNLIKELY(call->outer_levels)) return;

  struct thread *thread = call->thread;
  __atomic_store_n(call_marker_of(thread->record), 0, __ATOMIC_RELAXED);
  thread->record->call_ticks += call->ticks;
  uint64_t below = counted_ticks(thread->record) - communication->counted_ticks;
  uint64_t ticks = call->ticks > below ? call->ticks - below : 0;
  if (UNLIKELY(!record->calls || !thread->record_ref)) {
    thread->record->ticks[CAUSE_COMMUNICATING] += ticks;
    // A thread that reuses a slot has rows in the profile, but no thread record there yet.
    if (record->calls) thread_record_publish(thread);
    return;
  }
  time_record(call, CAUSE_COMMUNICATING, ticks);
  if (UNLIKELY(end >= thread->slow_from_tick || call->ticks >= thread->slow_call_ticks))
    record_slowly(call, communication, record->calls);
}
