// Finds profiles and merges them into a report.
#pragma once

#include "report/model/report.h"
#include "tools/verb.h"

// Defines groups in every report that is loaded afterwards.
#define GROUP_FLAG                                                                                 \
  {                                                                                                \
    .name = "group", .argument = "NAME=REGEX", .take = take_group,                                 \
    .help = "count the launches of the kernels whose names match an extended regular expression; " \
            "may be repeated"                                                                      \
  }
void take_group(const struct flag *flag, const char *value);

// Each path is a profile or a directory of them; with no path, the newest run is loaded. Returns a
// finished report, for report_destroy. Calls fail() if nothing can be read.
struct report *report_load(char *const *paths, size_t count);

// The profiles of one run, as `gputrace run` numbered it. NULL if there are none.
struct report *report_load_run(const char *directory, uint64_t run);
