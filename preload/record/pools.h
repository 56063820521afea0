// Counts what frameworks hand out from their pools. These figures never add to the driver's.
#pragma once

#include "preload/record/device.h"
#include "preload/record/thread.h"
#include "report/format/pools.h"

struct pool_kind {
  const char *name;
  const char *runtime_modules, *runtime_functions; // see struct profile_api
  uint32_t flags;                                  // enum profile_pool_flags
};

// A framework's own report of one allocation, free or refusal.
struct pool_event {
  const struct pool_kind *kind;
  uint64_t number;    // tells the framework's pools apart, as a device's index does
  const void *caller; // the return address of the hook
  uint64_t address, bytes;
  uint64_t reserved_bytes; // what the pool holds from the driver now
};

// Each does nothing until the process has a profile, and leaves errno alone.
void pool_allocation_record(const struct pool_event *event);
void pool_failure_record(const struct pool_event *event);
// An unknown address changes nothing. `number` and `bytes` are not needed.
void pool_free_record(const struct pool_event *event);

// Fills in the fields of `totals` that count pool memory.
void pools_add_totals(struct profile_step_end *totals);
