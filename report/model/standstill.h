// Jobs whose ranks wait for each other, and the ranks that are the cause.
#pragma once

#include "report/model/report.h"

// A communicator's members that left a profile, sorted by how many operations they have entered.
struct communicator_members {
  struct member **members;
  size_t count;
};

enum standstill_kind {
  STANDSTILL_UNEXPLAINED, // no collective tells why, as when ranks wait for messages
  STANDSTILL_ABSENT,      // the suspects never entered an operation that others have
  STANDSTILL_MISMATCH,    // the suspects entered a different operation from the rest
};

struct standstill_rank {
  const struct process_row *process;
  int rank;
  const struct profile_operation *operation; // of a suspect in a mismatch, if it is still kept
};

struct standstill {
  size_t run_index;
  enum standstill_kind kind;
  double for_ms;
  const struct process_row *waiting; // a process that has waited for `for_ms`
  // A member that is not a suspect; NULL if the standstill is unexplained.
  const struct member *example;
  // The example's operation; NULL if there is no example, or the operation is no longer kept.
  const struct profile_operation *operation;
  uint64_t number;                               // of that operation in its communicator
  LIST(struct standstill_rank) suspects, others; // by rank; together they are the whole job
};

// `communicators` are in the order of their runs. Fills report->collectives.standstills, and
// corrects `is_stuck` of the calls in progress.
void find_standstills(struct report *report, struct communicator_members *const *communicators,
                      size_t count);

const struct standstill *standstill_of_run(const struct report *report, size_t run_index);
