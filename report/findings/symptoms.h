// One cause gives one finding.
#pragma once

#include "report/findings/findings.h"

// Moves each finding that another explains from the report's list into the other's `symptoms`.
void fold_symptoms(struct report *report);
