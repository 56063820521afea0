// Named stretches of time that the program marks itself.
#pragma once

#include "preload/record/thread.h"

// An open range, for the commands that are submitted inside it. It outlives the range.
struct range_scope {
  struct profile_range *row;
  struct range_scope *outer;
};

// For a completed command. One thread at a time calls it.
static inline void range_add_device_time(const struct range_scope *scope, uint64_t ns) {
  for (; scope; scope = scope->outer) scope->row->device_ns += ns;
}

struct range_start {
  uint64_t tick;
  struct activity activity;
  bool whole_process;
  bool may_cross; // it need not nest with its thread's other ranges
};

// A range counts the work of its own thread, or with `whole_process` that of all threads, in which
// case any thread may end it.
struct range_start range_begin(bool whole_process);

// Does nothing in a process that has not used a GPU.
void range_end(const struct range_start *start, const char *name);
