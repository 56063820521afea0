// A job that stands still, in words.
#pragma once

#include "report/model/standstill.h"

// The whole story: the cause, where the suspects stand, and where the others do.
const char *standstill_words(struct arena *arena, const struct standstill *standstill);

// Where a process is: the call in progress, or else the latest sample of its most relevant thread.
// The stack is NULL if neither is known.
struct host_position process_position(const struct process_row *process);
