// The second level of memory accounting: what a framework's pool hands out. Also the steps of a
// training loop.
#pragma once

#include "report/format/pools.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

// One framework's pool on one device.
struct pool_row {
  const char *pool;
  const struct device_row *device; // NULL if unknown, and for host memory
  uint32_t flags;                  // enum profile_pool_flags
  uint64_t allocations, live_bytes;
  uint64_t peak_bytes, peak_reserved_bytes; // each of the highest process
  const struct stack *grower; // the stack that last raised peak_reserved_bytes; may be NULL
  // The process with the highest peak_bytes, and its figures over time. Point i covers from
  // i * step_ms after its start; the last one's level holds until its end.
  const struct process_row *process;
  double step_ms;
  size_t point_count;
  struct profile_pool_bucket *points;
};

// What one pool handed out to one source position.
struct pooled_row {
  const struct pool_row *pool;
  const struct stack *stack;
  uint64_t count, bytes, live_count, live_bytes;
  uint64_t leaked_count, leaked_bytes; // live in processes that exited with status 0
  uint64_t bytes_at_peak;              // at the pool's peak, in the pool's `process`
  const struct process_row *peak_of;   // private
};

// Requests from one source position that a pool refused.
struct pool_failure_row {
  const struct pool_row *pool;
  const struct stack *stack;
  uint64_t count;
  bool went_on; // each process allocated again afterwards, and did not end in failure
  // At the first refusal:
  uint64_t requested_bytes, live_bytes, reserved_bytes;
  LIST(struct pool_holder) holders; // one for each of the user's lines, largest first
};

struct pool_holder {
  const struct stack *stack;
  uint64_t count, bytes;
};

// Ranks step together, so `count` is the highest of any process. The other figures are over all
// processes, and leave out each one's first step, the warm-up. They are NAN if there was no later
// step.
struct steps {
  uint64_t count;
  double median_ms, p95_ms;
  double warm_up_ms; // from the start of the process; the longest
  struct step_figures {
    double time_ms, kernel_submissions, bytes_transferred, allocations, bytes_allocated;
    double bytes_kept;  // how much more was live afterwards
  } each;               // the mean
  bool keeps_graphs;    // the graphs of backward passes were never freed
  uint64_t later_steps; // over all processes
  struct histogram *durations;
};

struct pools_tables {
  LIST(struct pool_row) pools;    // highest peak first
  LIST(struct pooled_row) pooled; // by bytes at the peak, then live bytes, then bytes
  LIST(struct pool_failure_row) failures;
  struct steps steps;
};

// True if memory taken from the driver at `stack` belongs to a pool whose contents are in the
// report.
bool pools_explain(const struct report *report, const struct stack *stack);

// "tensor" or "block".
const char *pooled_noun(const struct pool_row *pool);

// Called for each record of these types, and after the last profile.
void merge_pools(struct source *source, enum profile_record_type type, profile_ref ref);
void settle_pools(struct report *report);

// In steps.c.
void merge_steps(struct source *source, profile_ref ref);
void settle_steps(struct steps *steps);
