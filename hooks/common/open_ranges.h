// Ranges that have an id, by which any thread may end them. Neither function changes errno.
#pragma once

#include "preload/shared_map.h"

// Define it PER_PROCESS.
struct open_ranges {
  struct shared_map by_id;
  atomic_size_t count;
};

void open_range_begin(struct open_ranges *ranges, uint64_t id, const char *name);
// Ending one that is not open does nothing.
void open_range_end(struct open_ranges *ranges, uint64_t id);
