// A device's longest idle stretches, and how much of each was due to the driver or to builds.
#pragma once

#include "preload/record/device_state.h"

void build_interval_record(uint64_t start_tick, uint64_t ticks);

// Call for each command, before the command is added to device->idle. `submitted_tick` is 0 if
// unknown.
void longest_idle_update(struct device *device, uint64_t start_ns, uint64_t end_ns,
                         struct command_refs command, uint64_t submitted_tick);
