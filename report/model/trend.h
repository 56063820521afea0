// Finds the sites whose calls cost more and more.
#pragma once

#include "report/model/report.h"

// Judges a site's marks against its final sums. Fills in all but the row's site.
bool trend_judge(const struct profile_trend *trend, struct profile_trend_mark end,
                 double ms_per_tick, struct trend_row *row);

void merge_trend(struct source *source, profile_ref ref);
