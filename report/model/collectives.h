// Communication between ranks.
#pragma once

#include "report/format/collectives.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

// Calls of one function, summed over ranks.
struct collective_row {
  const char *api, *name;
  uint64_t count, bytes;
  double time_ms;
};

// One process's view of a communicator.
struct member {
  const struct process_row *process;
  const char *api;
  uint64_t id;
  uint32_t flags; // enum communicator_flags
  int number, size;
  uint64_t entered;
  const struct profile_operation *latest; // as in the record; equal ones are one pointer
  double quiet_ms;                        // since the member entered its latest operation
  // The second longest pause between operations, so that a slow start does not count.
  double usual_pause_ms;
  double created_unix_ms;
};

// process->communication; NULL if it made no such call.
struct process_communication {
  double quiet_ms; // since the process last entered such a call, other than to poll
  bool queues;     // its latest collectives returned at once, so it waits for others in later calls
  struct in_progress_row *call; // the longest that had not returned, of any API; or NULL
  bool is_waiting;              // for another rank to enter a collective
};

struct collectives_tables {
  LIST(struct collective_row) rows;    // longest first
  LIST(struct member) members;         // by run, communicator and operations entered
  LIST(struct standstill) standstills; // at most one a run; see standstill.h
};

// NULL if the member has not entered operation `number`, or no longer keeps it.
static inline const struct profile_operation *member_operation(const struct member *member,
                                                               uint64_t number) {
  bool is_kept = number && member->entered - number < PROFILE_OPERATIONS - 1;
  return is_kept && number <= member->entered ? &member->latest[number % PROFILE_OPERATIONS] : NULL;
}

const char *collective_kind_name(unsigned kind); // "all-reduce"

// Whether a calls row is that of a function that communicates.
bool call_communicates(const struct source *source, profile_ref calls);

// Called for each record of these types; after a profile's last record; and after the last profile.
void merge_collectives(struct source *source, enum profile_record_type type, profile_ref ref);
void close_collectives(struct source *source);
void settle_collectives(struct report *report);
