// Level Zero's types, and the values that old headers lack, from the specification.
#pragma once

#include <level_zero/ze_api.h>

#include "preload/api.h"
#include "preload/record/objects.h"

extern const struct api level_zero_api;

// What a wrapper does if the process has no such function.
ze_result_t level_zero_missing(const char *symbol);

enum {
  STYPE_COUNTER_BASED_POOL = 0x20014,
  STYPE_MUTABLE_LIST = 0x20016,
  STYPE_PITCHED_IMAGE = 0x2001F,
  STYPE_MAPPED_SYSTEM_MEMORY = 0x20037,

  QUEUE_FLAG_IN_ORDER = 1 << 1,
  LIST_FLAG_IN_ORDER = 1 << 3,
  LIST_FLAG_CLONEABLE = 1 << 4,
  POOL_FLAG_MAPPED_TIMESTAMP = 1 << 3,
  PHYSICAL_FLAG_ON_HOST = 1 << 1,

  COUNTER_FLAG_IMMEDIATE = 1 << 0,
  COUNTER_FLAG_REGULAR = 1 << 1,
  COUNTER_FLAG_HOST_VISIBLE = 1 << 2,
  COUNTER_FLAGS_TIMESTAMPS = 1 << 4 | 1 << 5,
};

enum {
  RESULT_EXP_BUILD_RETRY = 0x7ff00005,
  RESULT_EXP_BUILD_DEFERRED = 0x7ff00006,
  RESULT_BUILD_RETRY = 0x7800001d,
  RESULT_BUILD_DEFERRED = 0x7800001e,
  RESULT_QUERY_TRUE = 0x78000022,
  RESULT_QUERY_FALSE = 0x78000023,
  // Intel's own, from before graphs were in the specification.
  RESULT_EXP_QUERY_TRUE = 0x7fff0000,
  RESULT_EXP_QUERY_FALSE = 0x7fff0001,
};

// How the descriptors of counter-based events and pools begin.
struct counter_based_desc {
  ze_structure_type_t stype;
  const void *next;
  uint32_t flags;
};

struct group_size {
  uint32_t x, y, z;
};

// The last three parameters of most commands.
#define SIGNAL_AND_WAITS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

// The structure of this type in a descriptor's chain of extensions, or NULL.
static inline const void *chain_find(const void *chain, uint32_t stype) {
  const ze_base_desc_t *link = chain;
  while (link && link->stype != stype) link = link->pNext;
  return link;
}
