#include "tools/formats.h"

#include <string.h>

#include "report/writers/csv.h"
#include "report/writers/folded.h"
#include "report/writers/html/html.h"
#include "report/writers/json.h"
#include "report/writers/prometheus.h"
#include "report/writers/text.h"
#include "report/writers/trace/trace.h"
#include "tools/verb.h"

const char *csv_table_name = "kernels";

static void write_text(FILE *out, struct report *report) {
  text_write(out, report, wants_colour(out));
}

static void write_csv(FILE *out, struct report *report) {
  csv_write(out, report, json_table_find(csv_table_name));
}

// A viewer shows gaps only as small marks, so the first few are also printed on standard error.
static void write_trace(FILE *out, struct report *report) {
  trace_write(out, report);
  int left = 3;
  LIST_EACH (gap, report->gaps)
    if (strstr(gap->code, "timeline") && left-- > 0) notice("%s", gap->why);
}

// The first is the default.
const struct format formats[] = {
    {"text", write_text, NULL},
    {"json", json_write, NULL},
    {"csv", write_csv, NULL},
    {"html", html_write, NULL},
    {"trace", write_trace, trace_why_unavailable},
    {"folded", folded_write, NULL},
    {"prometheus", prometheus_write, NULL},
    {NULL, NULL, NULL},
};
