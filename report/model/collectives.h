// Communication between ranks.
#pragma once

#include "report/format/profile.h"
#include "report/model/stack.h"
#include "report/support/arena.h"

struct report;
struct source;

struct collective_row {
  const char *api, *name;
};

struct collectives_tables {
  LIST(struct collective_row) rows;
};

// For each of their records; after a profile's last record; and after the last profile.
void merge_collectives(struct source *source, enum profile_record_type type, profile_ref ref);
void close_collectives(struct source *source);
void settle_collectives(struct report *report);
