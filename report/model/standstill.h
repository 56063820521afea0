// Jobs whose ranks wait for each other, and the ranks that are the cause.
#pragma once

#include "report/model/report.h"

// Those of its members that left a profile, by the operations that they have entered.
struct communicator {
  struct member **members;
  size_t count;
};

enum standstill_kind {
  STANDSTILL_UNEXPLAINED, // no collective tells why, as when ranks wait for messages
  STANDSTILL_ABSENT,      // the suspects never entered an operation that others have
  STANDSTILL_MISMATCH,    // they entered another than the rest
};

struct standing {
  const struct process_row *process;
  int rank;
  const struct profile_operation *operation; // of a suspect in a mismatch, if it is still kept
};

struct standstill {
  size_t run_index;
  enum standstill_kind kind;
  double for_ms;
  const struct process_row *waiting; // one that has waited so long
  const struct member *example;      // of the rest; NULL if it is unexplained, like the next
  const struct profile_operation *operation; // theirs; NULL if it is no longer kept
  uint64_t number;                           // of that operation in its communicator
  LIST(struct standing) suspects, others;    // by rank; between them, the whole job
};

// `communicators` are in the order of their runs. Fills report->collectives.standstills, and puts
// right which calls in progress are stuck.
void find_standstills(struct report *report, struct communicator *const *communicators,
                      size_t count);

const struct standstill *standstill_of_run(const struct report *report, size_t run_index);
