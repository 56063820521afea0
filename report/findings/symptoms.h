// One cause gives one finding.
#pragma once

#include "report/findings/findings.h"

// Moves each finding that another explains out of the report's list, and into that one's symptoms.
void fold_symptoms(struct report *report);
