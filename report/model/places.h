// The table of lines as a person reads it: one row for each place that the user can change.
//
// A place leads with the user's line. Where all calls of a function go through one wrapper of the
// user's, it leads with the wrapper's caller: that is a stack's `row_lead`. Where one line takes
// much of the time inside a library, each function of the library that makes the calls is a place
// of its own: that is a stack's `library_function`.
#pragma once

#include "report/model/report.h"

// Sets each stack's `row_lead` and `library_function`, once the report has its lines.
void settle_places(struct report *report);

struct places {
  LIST(struct line_row) list; // by line_weight_ms; each has the stack of its heaviest line
};

struct places places_of(struct arena *arena, const struct report *report);
