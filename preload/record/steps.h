// The steps of a training loop.
#pragma once

#include <stdint.h>

// The counts are running totals: see struct profile_step_end. Does nothing until the process has a
// profile.
void step_record(uint64_t graph_nodes, uint64_t replaced_graph_nodes);
