// The submissions whose records CUPTI has yet to hand over. A record says nothing of the call that
// it came from, but those of one kernel, or one direction of transfer, come in the same order.
#pragma once

#include "preload/record/commands.h"

// CUDA's. While its `profiled` is set, commands are left to CUPTI.
extern struct stream_state cuda_stream_state;

// Clears `profiled` once the first million commands have been added.
void expected_add(const struct submission *submission, uint64_t count);

// What a record has in common with its submission. `name` is NULL for a transfer.
uint64_t expected_key(const struct device *device, enum work_kind kind, const char *name);

// Takes the oldest, for a record of `count` commands that started at `start_tick`. `shape` is NULL
// for a transfer. False if nothing fits.
bool expected_take(uint64_t key, const struct launch_shape *shape, uint64_t start_tick,
                   uint64_t count, struct submission *found);

// The tick of the oldest that was submitted after `since_tick`, or UINT64_MAX.
uint64_t expected_oldest(uint64_t since_tick);

// No record will come for those that were added before this tick.
void expected_forget(uint64_t before_tick);
