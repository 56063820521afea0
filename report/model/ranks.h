// The ranks of a job, side by side.
#pragma once

#include "report/model/report.h"

// The processes that share a rank, such as a trainer and its workers.
struct rank_row {
  int rank;
  struct process_row **processes;
  size_t process_count;
  const struct process_row *lead; // the one that made the most calls
  struct totals totals;           // summed, but for wall_ms, which is the longest
};

// A run with at least two ranks.
struct job_row {
  size_t run_index;
  LIST(struct rank_row) ranks; // ascending
};

// One measure, over those of a job's ranks that have it.
struct spread_row {
  size_t run_index, rank_count;
  const char *key, *label;
  enum unit unit;
  double min, median, max;
  int min_rank, max_rank;
};

// Fills report->jobs and report->spreads, once the processes are in order.
void settle_ranks(struct report *report);

double rank_own_code_ms(const struct rank_row *rank);
double rank_communication_ms(const struct rank_row *rank);

void sort_ascending(double *values, size_t count);
