// Puts completions in the order in which they ran, which busy and idle time need. CUPTI has a
// buffer for each thread, and hands each over when it pleases.
#pragma once

#include "preload/record/commands.h"

// False if there was no memory for them.
bool ordering_add(const struct completion *completions, size_t count);

// Records those that started before this date.
void ordering_release(uint64_t before_unix_ns);
