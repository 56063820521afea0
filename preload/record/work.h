// The definition of struct work (see commands.h), and each thread's row for a work.
#pragma once

#include "preload/record/blocking.h"
#include "preload/record/commands.h"
#include "report/format/durations.h"

struct work {
  const struct api *api;
  struct device *device;
  size_t index, api_index;
  enum work_kind kind;
  _Atomic profile_ref first_site; // stands in where a completion cannot be tied to its call
  profile_ref ref;
  struct profile_work *row;
  struct work *unshaped;             // the same kernel without a shape, which may be this one
  struct work *_Atomic first_shaped; // most kernels have no other
  uint64_t shape_key;                // of a work that has a shape
  unsigned shape_count;
  struct profile_durations *durations;
  uint64_t latest_start_ns, latest_end_ns, latest_tick; // of the command that completed last
  _Atomic float mean_ns; // of the commands timed so far; updated every few commands
  struct call_cost cost; // of a blocking transfer
};

// Also makes sure of the thread's counters for its API. NULL if there are too many such rows.
struct profile_submissions *work_add_row(struct thread *thread, const struct work *work);

static inline struct profile_submissions *work_row(struct thread *thread, const struct work *work) {
  if (LIKELY(work->index < thread->work_row_capacity && thread->work_rows[work->index]))
    return thread->work_rows[work->index];
  return work_add_row(thread, work);
}
