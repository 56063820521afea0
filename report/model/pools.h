// The second level of books: what a framework's pool hands out.
#pragma once

#include "report/format/profile.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

struct pool_row {
  const char *pool;
  uint64_t allocations;
};

struct pooled_row {
  const char *pool;
  const struct stack *stack;
};

struct steps {
  uint64_t count;
};

struct pools_tables {
  LIST(struct pool_row) pools;
  LIST(struct pooled_row) pooled;
  struct steps steps;
};

// For each of their records; after a profile's last record; and after the last profile.
void merge_pools(struct source *source, enum profile_record_type type, profile_ref ref);
void close_pools(struct source *source);
void settle_pools(struct report *report);
