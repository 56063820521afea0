// Counts calls by their stack.
#pragma once

#include "preload/record/call.h"

struct site_sort {
  uint8_t kind;      // enum site_kind
  uint8_t work_kind; // of a transfer
  uint16_t traits;
};

struct site {
  struct profile_site *row; // only this thread counts in it
  profile_ref ref;
};

// Counts the call and returns its site.
struct site site_count(struct call *call, struct site_sort sort, uint64_t bytes);
