// What the tests use from versions of the specification that old headers lack. It is written apart
// from the hooks' own declarations, so that a slip in either shows.
#pragma once

#include <level_zero/ze_api.h>

enum {
  COUNTER_POOL_STYPE = 0x20014,
  COUNTER_EVENT_STYPE = 0x2003A,
  INIT_DRIVERS_STYPE = 0x20021,
  QUEUE_IN_ORDER = 1 << 1,
  LIST_IN_ORDER = 1 << 3,
  LIST_CLONEABLE = 1 << 4,
  PHYSICAL_ON_HOST = 1 << 1,
  COUNTER_IMMEDIATE = 1 << 0,
  COUNTER_REGULAR = 1 << 1,
  COUNTER_HOST_VISIBLE = 1 << 2,
  COUNTER_TIMESTAMPS = 1 << 4,
  INTEL_QUERY_TRUE = 0x7fff0000,
  INTEL_QUERY_FALSE = 0x7fff0001,
  INTEL_INVALID_GRAPH = 0x7fff0002,
};

// The start of the descriptors of counter-based pools and events, and of zeInitDrivers.
struct flags_desc {
  uint32_t stype;
  const void *next;
  uint32_t flags, signal, wait;
};

struct group_sizes {
  uint32_t x, y, z;
};

// The last three parameters of most commands.
#define SIGNAL_AND_WAITS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits
