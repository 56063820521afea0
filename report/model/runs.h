// Tells which processes belong to one run.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "report/format/reader.h"

struct run_member {
  uint64_t run, job; // as in a profile's header
  int rank, rank_count;
  uint64_t start_unix_ns;
  double wall_ms;
  size_t run_index; // the result: runs are counted from 0, in the order of their first start
  uint64_t batch;
};

struct run_member run_member_of(const struct profile *profile);

// A run is one job, or else one tree of processes. Ranks whose launcher names no job are one run if
// they overlap in time and agree on the number of ranks. Neither a tree nor an overlap joins
// different batch jobs. Returns how many runs there are.
size_t runs_number(struct run_member *members, size_t count);
