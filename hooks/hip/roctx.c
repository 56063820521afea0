// ROCTx's ranges. Each call goes on to the real library, so rocprof still gets it. None is a call
// of HIP's, so none is counted or makes a profile.
#include "hooks/common/open_ranges.h"
#include "preload/options.h"
#include "preload/record/ranges.h"
#include "roctx_functions.h"

#define PASS_ON(symbol, ...) ((type_of_##symbol *)call->real)(__VA_ARGS__)

static PER_PROCESS struct open_ranges open_ranges;
// Pushes that were not kept, so that their pops end nothing else.
static PER_THREAD size_t dropped;

int on_roctxRangePushA(struct call *call, const char *name) {
  if (options.ranges && (dropped || !range_push(&open_ranges, name, false))) dropped++;
  return PASS_ON(roctxRangePushA, name);
}

int on_roctxRangePop(struct call *call) {
  if (dropped)
    dropped--;
  else if (options.ranges)
    range_pop(&open_ranges);
  return PASS_ON(roctxRangePop);
}

uint64_t on_roctxRangeStartA(struct call *call, const char *name) {
  uint64_t id = PASS_ON(roctxRangeStartA, name);
  if (name && options.ranges) open_range_begin(&open_ranges, id, name);
  return id;
}

void on_roctxRangeStop(struct call *call, uint64_t id) {
  open_range_end(&open_ranges, id);
  PASS_ON(roctxRangeStop, id);
}
