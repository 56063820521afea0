// ROCTx's ranges. Each call goes on to the real library, so rocprof still gets it.
#include <stdlib.h>
#include <string.h>

#include "hooks/common/interpose.h"
#include "preload/options.h"
#include "preload/record/ranges.h"
#include "preload/shared_map.h"

enum { OPEN_RANGE_LIMIT = 65536 };

struct open_range {
  struct range_start start;
  char name[];
};

static PER_PROCESS struct shared_map open_ranges; // by id, plus 1
static PER_PROCESS atomic_size_t open_count;
// Pushes that were not kept, so that their pops end nothing else.
static PER_THREAD size_t dropped;

static bool is_recording(void) { return process_is_traced() && options.ranges; }

static void open_range_keep(uint64_t id, const char *name) {
  size_t size = strlen(name) + 1;
  struct open_range *range = open_count < OPEN_RANGE_LIMIT ? malloc(sizeof *range + size) : NULL;
  if (!range) return range_note_dropped();
  range->start = process_range_begin();
  memcpy(range->name, name, size);
  struct open_range *earlier = shared_map_swap(&open_ranges, id + 1, range);
  if (!earlier) open_count++;
  free(earlier);
}

// roctracer's library gives its symbols a version, and rocprofiler's does not.
#define INTERPOSE_BOTH(result, function, symbol, ...)                                              \
  EXPORTED result export_versioned_##function(__VA_ARGS__)                                         \
      __attribute__((alias("export_" #function)));                                                 \
  EXPORT_AS(export_versioned_##function, symbol, "ROCTX_4.1");                                     \
  INTERPOSE(result, function, symbol, __VA_ARGS__)

INTERPOSE_BOTH(int, roctx_push, "roctxRangePushA", const char *name) {
  if (is_recording() && (dropped || !range_push(&open_ranges, name, false))) dropped++;
  return FORWARD(roctx_push, "roctxRangePushA", name);
}

INTERPOSE_BOTH(int, roctx_pop, "roctxRangePop", void) {
  if (dropped)
    dropped--;
  else if (is_recording())
    range_pop(&open_ranges);
  return FORWARD(roctx_pop, "roctxRangePop");
}

INTERPOSE_BOTH(uint64_t, roctx_start, "roctxRangeStartA", const char *name) {
  uint64_t id = FORWARD(roctx_start, "roctxRangeStartA", name);
  if (name && id != UINT64_MAX && is_recording()) open_range_keep(id, name);
  return id;
}

INTERPOSE_BOTH(void, roctx_stop, "roctxRangeStop", uint64_t id) {
  struct open_range *range = is_recording() ? shared_map_swap(&open_ranges, id + 1, NULL) : NULL;
  if (range) {
    open_count--;
    process_range_finish(&range->start, range->name);
    free(range);
  }
  FORWARD(roctx_stop, "roctxRangeStop", id);
}
