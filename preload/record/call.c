// The slow path of counting a call: new rows, errors, the timeline and the periodic flush.

#include "preload/record/call.h"

#include <stdlib.h>

#include "preload/clock.h"
#include "preload/environment.h"
#include "preload/record/failures.h"
#include "preload/record/gaps.h"
#include "preload/record/recording.h"
#include "preload/record/sites.h"
#include "preload/record/thread_record.h"
#include "preload/record/timeline.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"

PER_THREAD struct call_context call_context;

// Calls that only list devices are held here, in case the program never uses a GPU.
struct held_calls {
  const struct function *function;
  uint64_t count, errors, ticks;
  struct held_calls *next;
};

struct counted_call {
  const struct call *call;
  bool is_error;
};

static PER_PROCESS struct held_calls *held_calls;
static PER_PROCESS bool held_gpu_listing;

static void hold_call(const void *data) {
  const struct counted_call *counted = data;
  struct held_calls *held = held_calls;
  while (held && held->function != counted->call->function) held = held->next;
  if (!held) {
    if (!(held = malloc(sizeof *held))) return;
    *held = (struct held_calls){.function = counted->call->function, .next = held_calls};
    held_calls = held;
  }
  held->count++;
  held->errors += counted->is_error;
  held->ticks += counted->call->ticks;
  counted->call->thread->record->call_ticks += counted->call->ticks;
}

static struct profile_calls *add_row(const struct function *function, const struct thread *thread) {
  profile_ref api = store_ref(api_record(function->library->api));
  struct profile_calls *row =
      STORE_ADD(RECORD_CALLS, profile_calls, .api = api, .name = store_text(function->name),
                .thread = thread ? thread->number : 0);
  row->self = store_ref(row);
  return row;
}

void calls_write_held(void) {
  if (held_gpu_listing) store_set_flag(PROFILE_LISTED_GPU);
  while (held_calls) {
    struct held_calls *held = held_calls;
    struct profile_calls *row = add_row(held->function, thread_current);
    row->count = held->count;
    row->errors = held->errors;
    row->ticks = held->ticks;
    held_calls = held->next;
    free(held);
  }
}

static void hold_gpu_listing(const void *unused) {
  (void)unused;
  held_gpu_listing = true;
}

void gpu_listed(void) {
  if (!recording_hold(hold_gpu_listing, NULL)) store_set_flag(PROFILE_LISTED_GPU);
}

SLOW_PATH void call_was_abandoned(void) {
  call_context.levels = 0;
  gap_record("abandoned_call", "a thread left a GPU call by longjmp or an exception; that call, "
                               "and perhaps the next few, are not counted");
}

static uint16_t row_number(struct function *function) {
  static _Atomic uint16_t numbers_given;
  uint16_t number = function->row;
  if (number) return number;
  // Threads that race here waste a number, but agree on one.
  uint16_t fresh = 1 + numbers_given++ % (THREAD_CALL_ROWS - 1);
  return atomic_compare_exchange_strong(&function->row, &number, fresh) ? fresh : number;
}

static struct profile_calls *own_row(const struct call *call) {
  struct thread *thread = call->thread;
  struct profile_calls **row = &thread->calls[row_number(call->function)];
  if (!*row) *row = add_row(call->function, thread);
  thread_record_publish(thread);
  return *row;
}

SLOW_PATH struct profile_calls *call_first_row(struct call *call) {
  environment_warn_once();
  return call->function->flags & FUNCTION_LISTS && !store_is_open() ? NULL : own_row(call);
}

OUT_OF_LINE void call_may_block(struct call *call, enum time_cause cause) {
  struct thread *thread = call->thread;
  call->may_block = true;
  if (UNLIKELY(!thread->record_ref)) {
    recording_begin();
    thread_record_publish(thread);
  }
  thread->record->call_cause = cause;
  struct stack_key key = stack_identify(call);
  if (!key.is_guess)
    __atomic_store_n(&thread->record->call_stack, stack_of_key(call, key), __ATOMIC_RELAXED);
}

SLOW_PATH void line_record(struct call *call) {
  if (call->outer_levels || !call->row) return;
  site_count(call, (struct site_sort){.kind = SITE_OTHER}, 0).row->last_tick = call->start;
}

// False if the call only lists devices, and is held until there is a profile.
OUT_OF_LINE static bool count_outcome(struct call *call, int status) {
  enum outcome outcome = status ? call_api(call)->outcome(call->function, status) : OUTCOME_ANSWER;
  struct counted_call counted = {call, outcome != OUTCOME_ANSWER};
  if (!call->row && outcome < OUTCOME_FAILURE && recording_hold(hold_call, &counted)) return false;
  if (!call->row) call->row = own_row(call);
  call_count(call);
  call->row->errors += counted.is_error;
  if (outcome == OUTCOME_BAD_SIZE && call->requested_bytes) outcome = OUTCOME_OUT_OF_MEMORY;
  if (outcome >= OUTCOME_FAILURE) failure_record(call, status, outcome == OUTCOME_OUT_OF_MEMORY);
  return true;
}

OUT_OF_LINE void call_count_slowly(struct call *call, int status) {
  clock_check_call(&call->start, &call->ticks);
  if (call->outer_levels) {
    if (status && call->requested_bytes) call->outermost->requested_bytes = call->requested_bytes;
    return;
  }
  struct thread *thread = call->thread;
  if (LIKELY(!status && call->row))
    call_count(call);
  else if (!count_outcome(call, status))
    return;
  if (timeline_is_on())
    timeline_add(thread, (struct profile_event){call->start, call->ticks, (uint64_t)(int64_t)status,
                                                call->row->self, EVENT_CALL, 0});
  uint64_t now = call->start + call->ticks;
  if (now >= thread->next_flush_tick) thread_record_refresh(thread, now);
}
