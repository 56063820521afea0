// Virtual memory management, as CUDA and HIP have it. Physical memory is an allocation under its
// handle. Each mapping is a view that holds a reference, so the memory is freed once it is both
// released and unmapped. Reserved addresses are not memory.
#pragma once

#include "preload/record/allocations.h"

// After the real call that mapped it.
void mapping_record(const struct call *call, uint64_t address, uint64_t bytes,
                    struct place physical);

// One call can undo many neighbouring mappings. The two steps are those of release_begin and
// release_end.
struct unmapping {
  uint64_t start, end;
  struct release *releases;
  size_t count;
};
struct unmapping unmapping_begin(const struct call *call, uint64_t start, uint64_t bytes);
void unmapping_end(struct call *call, struct unmapping unmapping, bool succeeded);
