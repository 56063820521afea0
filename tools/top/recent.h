// Reports on the last few seconds of the watched processes, for their verdicts and their threads.
#pragma once

#include "tools/top/watch.h"

struct recent {
  struct watch watch;
  struct map by_path; // of struct recent_process
  struct report *job; // of all the ranks together; NULL unless there are several
  struct symbolizer *symbolizer;
};

// Refreshes the watch, and then the reports.
void recent_refresh(struct recent *recent);

// NULL if it could not be read, and where there are too many processes to show each in detail.
const struct report *recent_report(const struct recent *recent, const struct watched *watched);

void recent_clear(struct recent *recent);
