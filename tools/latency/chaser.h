// Follows a chain of links in memory with one thread of a device, for the latency probe.
//
// A link is 64 bits: `base` plus the offset of the next link. Whatever returns false or NULL has
// called device_fail.
#pragma once

#include "devices/inventory.h"

enum chase_memory {
  CHASE_DEVICE,
  CHASE_PINNED,
  CHASE_MANAGED,
  CHASE_MANAGED_PREFETCHED,
  CHASE_SYSTEM,
  CHASE_MEMORY_COUNT,
};

// One launch: from the link `start`, `warm_loads` loads and then `timed_loads` more.
struct chase {
  uint64_t start, warm_loads, timed_loads;
};

// The times hold a cost that does not depend on `timed_loads`, which may take in the launch and the
// warm loads. A launch with no timed loads measures it.
struct chase_result {
  uint64_t end; // the last link loaded
  double ns;
  double cycles; // NAN where the device does not count them
};

struct chaser {
  unsigned memories;   // one bit an enum chase_memory that the device can reach
  uint64_t free_bytes; // of the device's memory; all of it where the API does not tell
  uint64_t largest_allocation;
  bool shares_host_memory;
  uint64_t line_bytes; // of its caches
  uint64_t base;       // set by `allocate`

  // There is one allocation at a time.
  bool (*allocate)(struct chaser *chaser, enum chase_memory memory, uint64_t bytes);
  bool (*write)(struct chaser *chaser, uint64_t offset, const void *data, size_t bytes);
  bool (*prefetch)(struct chaser *chaser, uint64_t bytes);
  bool (*launch)(struct chaser *chaser, struct chase chase, struct chase_result *result);
  void (*release)(struct chaser *chaser);
  void (*close)(struct chaser *chaser);
};

bool can_chase_on(const struct found_device *device);

// One can be open at a time.
struct chaser *chaser_open(const struct found_device *device);
