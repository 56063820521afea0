// Who holds memory, by source position alone: allocation rows summed over their devices.
#pragma once

#include "report/model/report.h"

struct owner {
  const struct stack *stack;
  enum memory_kind kind;
  uint64_t count, bytes;
};

struct owners {
  LIST(struct owner) list; // largest first
};

// The bytes held at the peak; the count is of all the allocations ever made there.
struct owners owners_of_peak(struct arena *arena, const struct report *report);

struct owners owners_of_live(struct arena *arena, const struct report *report);

// The same within one pool, by source position and operator.
struct owners owners_of_pool_peak(struct arena *arena, const struct report *report,
                                  const struct pool_row *pool);
