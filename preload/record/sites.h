// Counts calls by their stack.
#pragma once

#include "preload/record/call.h"

struct site_sort {
  uint8_t kind;      // enum site_kind
  uint8_t work_kind; // of a transfer
  uint16_t traits;
};

// Counts the call and returns its site, which only this thread counts in.
struct profile_site *site_count(struct call *call, struct site_sort sort, uint64_t bytes);
