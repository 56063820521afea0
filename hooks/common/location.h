// Where the source and destination of a copy are, and so what kind of copy it is.
#pragma once

#include "preload/record/commands.h"

struct location {
  bool on_device;
  bool pageable;         // host memory that the driver has not pinned
  bool readable;         // by the host, with no fault and no migration
  struct device *device; // whose memory it is, if known
};

// Shared memory counts as device memory, since that is where a copy finds or leaves it.
static inline struct location location_of(const struct memory *memory) {
  if (memory->kind == MEMORY_HOST) return (struct location){.readable = true};
  return (struct location){.on_device = true, .device = memory->device};
}

// For memory that no driver knows: an address is taken as host memory, a handle as device memory.
static inline struct location location_of_unknown(struct memory_key key) {
  return (struct location){!key.is_address, .pageable = key.is_address, .readable = key.is_address};
}

// Uses the recorded allocations alone. An API that can also ask its driver calls location_of and
// location_of_unknown itself.
static inline struct location location_find(const struct api *api, struct memory_key key) {
  struct memory memory;
  return allocation_find(api, key, &memory) ? location_of(&memory) : location_of_unknown(key);
}

static inline enum work_kind copy_direction(struct location to, struct location from) {
  if (!from.on_device) return to.on_device ? WORK_HOST_TO_DEVICE : WORK_HOST_TO_HOST;
  if (!to.on_device) return WORK_DEVICE_TO_HOST;
  return to.device && from.device && to.device != from.device ? WORK_PEER : WORK_DEVICE_TO_DEVICE;
}

// Whether the driver must stage the copy: see SITE_PAGEABLE.
static inline bool copy_is_pageable(struct location to, struct location from) {
  return to.on_device != from.on_device && (to.pageable || from.pageable);
}
