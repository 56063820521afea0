// Turns an instruction of a code object into a function, a file and a line.
#pragma once

#include "preload/python/layouts.h"
#include "report/format/profile.h"
#include "report/support/map.h"

struct python_place {
  // A hash of function, file and line: the same for equal lines of different code objects.
  uint64_t identity;
  const char *function, *file;
  uint32_t line;
  bool is_installed; // installed code, rather than the user's own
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
const struct python_place *place_of(struct place_cache *cache, const struct python_layout *layout,
                                    const void *code, size_t instruction);

// Whether the code object at `code`, the address for which `place` was found, still gives that
// place.
bool place_is_current(const struct python_place *place, const struct python_layout *layout,
                      const void *code);

// Stores the place's names in the profile.
struct profile_frame place_store(const struct python_place *place);

// Stands for frames that are not kept.
extern const struct python_place place_left_out;
