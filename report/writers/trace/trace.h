// Timelines as Trace Event JSON, which Perfetto and chrome://tracing read. For the command alone.
#pragma once

#include <stdio.h>

#include "report/model/report.h"

// Reads each process's ring from its file, in memory that does not grow with the events. Nothing
// may have been written to `out` yet.
void trace_write(FILE *out, struct report *report);

// NULL if some process has a timeline; otherwise how to record one.
const char *trace_why_unavailable(const struct report *report);
