// Turns an instruction of a code object into a function, a file and a line.
#pragma once

#include "preload/python/layouts.h"
#include "report/format/profile.h"
#include "report/support/map.h"

struct place {
  uint64_t identity; // of the next three, so equal for equal lines of different code objects
  const char *function, *file;
  uint32_t line;
  bool is_installed; // rather than the user's own
  bool is_top_level; // of a module or a notebook's cell, whose code is freed once it has run
};

// One thread's. A zeroed one is empty.
struct place_cache {
  struct map by_instruction;
  size_t bytes;
  uint64_t walk;
  uint64_t evictions; // a place that was handed out lasts until this changes
};

// Call before each walk of the frames.
void places_begin_walk(struct place_cache *cache);

// NULL if memory ran out.
const struct place *place_of(struct place_cache *cache, const struct python_layout *layout,
                             const void *code, size_t instruction);

// Whether `code`, which is at the address that the place was found for, still gives that place.
bool place_is_current(const struct place *place, const struct python_layout *layout,
                      const void *code);

// Puts its names in the profile.
struct profile_frame place_store(const struct place *place);

// Stands for frames that are not kept.
extern const struct place place_left_out;
