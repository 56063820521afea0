// The conditions of `gputrace check`, and the lines that say how each came out.
#pragma once

#include <stdio.h>

#include "report/model/report.h"
#include "tools/check/suppressions.h"
#include "tools/diff/side.h"

struct verdict {
  struct report *report;
  FILE *out; // held back, so that a condition that cannot be judged leaves no "ok" behind
  size_t passed, failed;
  enum severity least_severity; // lesser findings do not count
  suppression_list suppressions;
  const char *doubt; // why a line that was printed may be wrong, or NULL
  size_t doubtful_failures;
};

void verdict_add(struct verdict *verdict, bool passed, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

// --max and --min. `text` is KEY=VALUE.
void judge_limit(struct verdict *verdict, const char *text, bool is_maximum);

// --fail-on, for one name of its list. True if that is a rule of findings.
bool judge_rule(struct verdict *verdict, const char *name);

// --severity, where no rule is named.
void judge_every_rule(struct verdict *verdict);

// Names the suppressions that match no finding of any rule or severity.
void name_unused_suppressions(struct verdict *verdict);

// Call for a result that would differ if `subject` were higher. If events were lost, sets
// verdict->doubt and returns true.
bool doubt_if_short(struct verdict *verdict, const char *subject);

void judge_baseline(struct verdict *verdict, const struct side *baseline, double tolerance_percent);

// Reads a figure as people type it, with a unit or without. On bad text, calls fail(), naming
// `what`.
double figure_parse(const char *text, enum unit unit, const char *what);
