// The part of `hang` that compares ranks.
#pragma once

#include "report/model/standstill.h"

// Adds one finding for each job that is at a standstill. The finding covers all calls in progress
// in that job: see standstill_of_run.
void find_rank_hang(struct report *report);
