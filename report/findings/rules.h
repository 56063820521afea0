// The rules, one file each. docs/findings.md states their thresholds.
#pragma once

#include "report/findings/findings.h"

void find_leak(struct report *report);
void find_out_of_memory(struct report *report);
void find_failed_call(struct report *report);
void find_allocation_churn(struct report *report);
void find_small_copies(struct report *report);
void find_repeated_upload(struct report *report);
void find_pageable_copy(struct report *report);
void find_wait_per_launch(struct report *report);
void find_idle_device(struct report *report);
void find_recompilation(struct report *report);
void find_cpu_fallback(struct report *report);
void find_object_leak(struct report *report);
void find_hang(struct report *report);
void find_placement(struct report *report);
void find_launch_shape(struct report *report);
void find_round_trip(struct report *report);
void find_slowdown(struct report *report);
void find_hot_spot(struct report *report);
void find_slow_rank(struct report *report);

// A program may end with any status that it likes, but most that end so have given up.
static inline bool exited_with_error(const struct process_row *process) {
  return process->exit_status > 0;
}
