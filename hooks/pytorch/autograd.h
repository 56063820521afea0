#pragma once

#include <stdint.h>

// Running totals of this process. struct profile_step_end explains the counts of nodes.
struct autograd_totals {
  uint64_t backward_passes, nodes, replaced_nodes;
};

struct autograd_totals autograd_totals(void);
