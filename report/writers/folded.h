// Stacks in the folded form that flamegraph.pl, inferno and speedscope read.
#pragma once

#include <stdio.h>

#include "report/model/report.h"

#define FOLDED_WEIGHTS "peak leaked allocated time device idle"

// One of FOLDED_WEIGHTS: what the number after each stack stands for.
extern const char *folded_weight;

void folded_write(FILE *out, struct report *report);
