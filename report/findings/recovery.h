// Whether the program coped with a failed call.
#pragma once

#include "report/findings/suspects.h"

// Adds the failures that are, or are not, for want of memory. A suspect's row is its failure_row,
// and its tally counts the failures that the program is not known to have recovered from.
void suspects_add_failures(struct suspects *suspects, bool out_of_memory);

// A note if the program recovered from all of the failures, otherwise an error.
bool judge_failures(const struct report *report, struct suspect *suspect);
