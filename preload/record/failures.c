#include "preload/record/failures.h"

#include <stdlib.h>

#include "preload/record/clues.h"
#include "preload/record/gaps.h"
#include "preload/record/ledger.h"
#include "preload/record/recording.h"
#include "preload/stack/stack.h"
#include "preload/store/store.h"
#include "report/support/hash.h"

static PER_PROCESS struct lock lock;
static PER_PROCESS struct map rows;

struct failures {
  struct profile_failure *row;
  struct profile_clue *aftermath;
};

static struct profile_failure *add_row(const struct call *call, profile_ref stack, int status,
                                       const char *error_name, bool out_of_memory) {
  struct profile_failure row = {
      .api = store_ref(api_record(call_api(call))),
      .function = store_text(call->function->name),
      .stack = stack,
      .error_name = store_text(error_name),
      .status = status,
      .out_of_memory = out_of_memory,
  };
  if (out_of_memory) {
    row.requested_bytes = call->requested_bytes;
    ledger_name_holders(&row);
  }
  return store_add(RECORD_FAILURE, &row, sizeof row, NULL, 0);
}

static void count_failure(struct failures *known, const struct call *call, uint64_t launches) {
  known->row->count++;
  known->row->ticks += call->ticks;
  const struct profile_calls *calls = call->thread->calls[call->function->row];
  known->aftermath->aftermath.launches = launches;
  known->aftermath->aftermath.successes = calls ? calls->count - calls->errors : 0;
  known->aftermath->aftermath.calls = calls ? store_ref(calls) : 0;
}

SLOW_PATH void failure_record(const struct call *call, int status, bool out_of_memory) {
  profile_ref stack = stack_of_call(call);
  const char *error_name =
      call_api(call)->error_name(call->function, status); // may call the loader
  uint64_t key = hash_pair((uintptr_t)call->function, (uint64_t)stack << 32 | (uint32_t)status);
  uint64_t launches = threads_activity().kernel_submissions;
  lock_take(&lock);
  struct failures *known = map_get(&rows, key);
  if (!known && (known = malloc(sizeof *known))) {
    known->row = add_row(call, stack, status, error_name, out_of_memory);
    known->aftermath = clue_add(call, CLUE_AFTERMATH, stack);
    known->aftermath->subject = store_ref(known->row);
    map_put(&rows, key, known);
  }
  if (known) count_failure(known, call, launches);
  lock_drop(&lock);
  if (!known) gap_out_of_memory();
}
