// The rules for what is inside a framework's pool.
#pragma once

#include "report/findings/findings.h"

void find_pool_leak(struct report *report);
void find_pool_out_of_memory(struct report *report);
void find_fragmentation(struct report *report);

// True if the pool held enough for the request, but only in pieces.
bool pool_failure_is_fragmentation(const struct pool_failure_row *failure);

// "1.00 GiB in 20 tensors from f (a.py:3), ..."
const char *pool_holders_words(struct arena *arena, const struct pool_failure_row *failure);
