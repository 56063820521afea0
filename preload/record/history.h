// The bounded series of the counters over time.
#pragma once

#include "preload/record/thread.h"

// Spreads `amount` evenly over the time between two ticks.
void history_add(enum history_column column, uint64_t from_tick, uint64_t to_tick, uint64_t amount);

// The same for a stretch in which a device ran commands.
void history_add_device(uint64_t from_tick, uint64_t to_tick, uint64_t busy_ns, uint64_t active_ns);

// Adds what the calling thread has counted since its last flush.
void history_flush(struct thread *thread, uint64_t now);
