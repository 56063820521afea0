// Quantiles of durations, merged over profiles.
#pragma once

#include "report/format/reader.h"
#include "report/support/arena.h"

struct histogram;

// Adds a durations record, if `ref` names one. `*histogram` starts as NULL. `unit_ns` is the length
// of the record's unit.
void histogram_merge(struct arena *arena, struct histogram **histogram,
                     const struct profile *profile, profile_ref ref, double unit_ns);

// `quantile` is from 0 to 1. NAN if there is no duration.
double histogram_quantile_ms(const struct histogram *histogram, double quantile);
