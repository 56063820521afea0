// Whether a report's totals may be short, so that a gate cannot rely on them.
#include <string.h>

#include "tools/check/verdict.h"

// The gaps in which calls, commands or allocations went uncounted.
static const char *const losses[] = {
    "out_of_space",     "tracer_out_of_memory", "unreadable_profile",
    "abandoned_call",   "too_many_definitions", "cuda_unknown_function",
    "level_zero_graph", "cuda_graph_contents",  "graph_contents",
    "snapshot",         "hip_not_counted",
};

bool doubt_if_short(struct verdict *verdict, const char *subject) {
  LIST_EACH (gap, verdict->report->gaps)
    for (size_t i = 0; i < sizeof losses / sizeof *losses; i++) {
      if (strcmp(gap->code, losses[i])) continue;
      verdict->doubt =
          verdict->doubt
              ?: arena_printf(&verdict->report->arena,
                              "%s cannot be checked, since totals may be short (%s: %s)", subject,
                              gap->code, gap->why);
      return true;
    }
  return false;
}
