// What the host's threads were doing, from samples. All times are estimates.
#pragma once

#include "report/format/host_samples.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

struct host_position {
  enum host_state state;
  const char *call;          // the function that the thread was in; NULL in its own code
  const struct stack *stack; // empty if no frames could be had
  const struct stack *call_before, *call_after; // stand in for an empty `stack`; empty if unknown
};

struct host_sample_row {
  struct host_position at;
  double time_ms;
  double idle_device_ms; // the part of the time with a device idle; NAN if no command was timed
};

// Where a thread was at its latest sample.
struct sighting {
  int tid;
  struct host_position at;
};

// What one process adds to a row of host_samples.lines.
struct line_share {
  const struct host_sample_row *line;
  double time_ms;
};

// process->samples; NULL if it has none.
struct process_samples {
  LIST(struct sighting) latest;  // of the threads that had not ended
  LIST(struct line_share) lines; // its longest few, longest first
};

struct sampling_cost {
  uint64_t samples, dropped;
  double cpu_ms, wall_ms; // of the processes that were sampled
};

struct host_samples_tables {
  LIST(struct host_sample_row) rows;  // longest first
  LIST(struct host_sample_row) lines; // the same for own code alone, one row a line and state
  LIST(struct idle_cause) idle_causes;
  struct sampling_cost cost;
};

// Finds the line of the program's own code that explains most of the time for which a device waited
// for the calls of `site`, or for any call if `site` is NULL. The result's idle_device_ms is that
// time. False if there is no such line.
bool host_cause_of_idle(const struct report *report, const struct stack *site,
                        struct host_sample_row *cause);

const char *host_state_name(enum host_state state);  // "io"
const char *host_state_words(enum host_state state); // "waiting for I/O"

// Called for each record of these types; after a profile's last record; and after the last profile.
void merge_host_samples(struct source *source, enum profile_record_type type, profile_ref ref);
void close_host_samples(struct source *source);
void settle_host_samples(struct report *report);
