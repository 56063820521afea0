// The second level of memory accounting: what a framework hands out from the memory that it has
// taken from the driver. Also the steps of a training loop.
#pragma once

#include "report/format/profile.h"

enum profile_pool_flags {
  POOL_HAS_RESERVED = 1 << 0, // the framework tells how much it holds
  // The program frees blocks itself, so what is live at exit has leaked.
  POOL_FREED_BY_HAND = 1 << 1,
};

enum { PROFILE_POOL_BUCKETS = 128 };

// One framework's pool on one device.
struct profile_pool {
  struct profile_record record;
  profile_ref name;
  profile_ref runtime_modules, runtime_functions; // as in struct profile_api
  profile_ref device;                             // may be 0, or a later record
  profile_ref grower; // the pooled row that last raised peak_reserved_bytes; a later record
  uint32_t flags;     // enum profile_pool_flags
  uint64_t allocations, bytes, live_bytes, peak_bytes, reserved_bytes, peak_reserved_bytes;
  uint64_t peak_epoch;               // see struct profile_allocations
  uint32_t tick_shift, buckets_used; // see struct profile_series
  struct profile_pool_bucket {
    uint64_t most_bytes, last_bytes, most_reserved_bytes, last_reserved_bytes;
  } buckets[PROFILE_POOL_BUCKETS];
};

// What one pool handed out to one stack. The fields are those of struct profile_allocations.
struct profile_pooled {
  struct profile_record record;
  profile_ref pool, stack;
  uint64_t count, bytes, freed_count, freed_bytes, peak_epoch, bytes_at_peak;
};

enum { PROFILE_POOL_HOLDERS = 250 };

// Requests from one stack that a pool refused.
struct profile_pool_failure {
  struct profile_record record;
  profile_ref pool, stack;
  uint64_t count;
  uint64_t allocations; // the pool's count of allocations at the latest refusal
  // At the first refusal:
  uint64_t requested_bytes, live_bytes, reserved_bytes;
  struct profile_pool_holder {
    profile_ref pooled; // 0 past the last
    uint32_t count;
    uint64_t bytes;
  } holders[PROFILE_POOL_HOLDERS]; // largest first
};

// The process's running totals at the end of a step.
struct profile_step_end {
  uint64_t tick, kernel_submissions, bytes_transferred;
  uint64_t allocations, bytes_allocated, live_bytes; // of all pools
  // Nodes of the graphs built for backward passes, and how many reused a freed node's address.
  uint64_t graph_nodes, replaced_graph_nodes;
};

enum { PROFILE_STEP_SHIFT = 6 }; // so that a step may take most of an hour

// The first step is the warm-up. The other steps' figures are the difference from `first` to
// `last`.
struct profile_steps {
  struct profile_record record;
  profile_ref durations, unused; // in ticks >> PROFILE_STEP_SHIFT, without the warm-up
  uint64_t count;
  struct profile_step_end first, last;
};
