#pragma once

#include <stdint.h>

// Running totals of this process. See struct profile_step_end for the last two.
struct autograd_totals {
  uint64_t backward_passes, nodes, replaced_nodes;
};

struct autograd_totals autograd_totals(void);
