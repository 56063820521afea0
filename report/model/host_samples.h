// What the host's threads were doing.
#pragma once

#include "report/format/profile.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

struct host_sample_row {
  const char *state;
  const struct stack *stack;
};

struct host_samples_tables {
  LIST(struct host_sample_row) rows;
};

// For each of their records; after a profile's last record; and after the last profile.
void merge_host_samples(struct source *source, enum profile_record_type type, profile_ref ref);
void close_host_samples(struct source *source);
void settle_host_samples(struct report *report);
