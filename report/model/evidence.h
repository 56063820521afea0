// What the rules need to know beyond counts and times.
#pragma once

#include "report/format/profile.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

struct object_row {
  const char *api, *kind;
  uint64_t count, live_count;
  const struct stack *stack;
};

struct evidence_tables {
  LIST(struct object_row) objects;
};

// For each of their records; after a profile's last record; and after the last profile.
void merge_evidence(struct source *source, enum profile_record_type type, profile_ref ref);
void close_evidence(struct source *source);
void settle_evidence(struct report *report);
