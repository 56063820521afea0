// gputrace report
#include <errno.h>
#include <string.h>

#include "report/model/merge.h"
#include "report/support/words.h"
#include "report/writers/folded.h"
#include "report/writers/json.h"
#include "report/writers/prometheus.h"
#include "tools/duration.h"
#include "tools/formats.h"
#include "tools/load.h"
#include "tools/verb.h"
#include "tools/window.h"

static struct arena arena;
static const struct format *format;
static const char *output;
static double next_ms;
static bool table_given, weight_given, label_given;

static const struct format *format_named(const char *name) {
  const struct format *each = formats;
  while (each->name && strcmp(each->name, name)) each++;
  return each->name ? each : NULL;
}

static void take_format(const struct flag *flag, const char *value) {
  (void)flag;
  format = format_named(value);
}

static void take_output(const struct flag *flag, const char *value) {
  (void)flag;
  output = strcmp(value, "-") ? value : NULL;
}

static void take_table(const struct flag *flag, const char *value) {
  (void)flag;
  csv_table_name = value;
  table_given = true;
}

static void take_weight(const struct flag *flag, const char *value) {
  (void)flag;
  folded_weight = value;
  weight_given = true;
}

static void take_label(const struct flag *flag, const char *value) {
  (void)flag;
  const char *error = prometheus_add_label(value);
  if (error) fail("--label %s: %s", value, error);
  label_given = true;
}

static void take_next(const struct flag *flag, const char *value) {
  next_ms = window_length_ms(flag->name, value);
}

enum { FLAG_FORMAT, FLAG_TABLE };

static struct flag flags[] = {
    [FLAG_FORMAT] = {.name = "format",
                     .letter = 'f',
                     .argument = "FORMAT",
                     .take = take_format,
                     .help = "what to write (text, unless the output's name ends like a format)"},
    [FLAG_TABLE] = {.name = "table",
                    .argument = "NAME",
                    .take = take_table,
                    .help = "the table to write as CSV (kernels unless given)"},
    {.name = "weight",
     .argument = "WEIGHT",
     .take = take_weight,
     .choices = FOLDED_WEIGHTS,
     .help = "what folded stacks count: bytes (peak unless given), or microseconds"},
    {.name = "label",
     .argument = "NAME=VALUE",
     .take = take_label,
     .help = "give every Prometheus series this label; may be repeated"},
    {.name = "output",
     .letter = 'o',
     .argument = "FILE",
     .take = take_output,
     .help = "write to this file, not to standard output"},
    {.name = "next",
     .argument = "DURATION",
     .take = take_next,
     .help = "wait this long, such as 10s, and report only that time of a running program"},
    GROUP_FLAG,
    {0},
};

static void add_choice(struct flag *flag, const char *choice) {
  flag->choices = flag->choices ? arena_printf(&arena, "%s %s", flag->choices, choice) : choice;
}

static void prepare(void) {
  for (const struct format *each = formats; each->name; each++)
    add_choice(&flags[FLAG_FORMAT], each->name);
  for (size_t i = 0; json_table_name(i); i++) add_choice(&flags[FLAG_TABLE], json_table_name(i));
}

static void choose_format(void) {
  const struct format *csv = format_named("csv"), *folded = format_named("folded");
  const struct format *prometheus = format_named("prometheus");
  const char *dot = output ? strrchr(base_name(output), '.') : NULL;
  if (!format && table_given) format = csv;
  if (!format && weight_given) format = folded;
  if (!format && label_given) format = prometheus;
  if (!format && dot) format = strcmp(dot, ".prom") ? format_named(dot + 1) : prometheus;
  if (!format) format = formats;
  if (table_given && format != csv) fail("--table goes with --format csv, not %s", format->name);
  if (weight_given && format != folded)
    fail("--weight goes with --format folded, not %s", format->name);
  if (label_given && format != prometheus)
    fail("--label goes with --format prometheus, not %s", format->name);
}

static void write_file(struct report *report) {
  struct profile existing;
  if (profile_open_header(&existing, output)) fail("%s: will not write over a profile", output);
  FILE *out = fopen(output, "we");
  if (!out) fail("%s: %s", output, strerror(errno));
  format->write(out, report);
  if (ferror(out) | fclose(out)) fail("%s: %s", output, strerror(errno));
}

static int run(int count, char **paths) {
  choose_format();
  struct report *report =
      next_ms > 0 ? report_load_next(paths, count, next_ms) : report_load(paths, count);
  const char *why_unavailable = format->why_unavailable ? format->why_unavailable(report) : NULL;
  if (why_unavailable) fail("%s", why_unavailable);
  if (output)
    write_file(report);
  else
    format->write(stdout, report);
  report_destroy(report);
  return STATUS_FINE;
}

const struct verb report_verb = {
    .name = "report",
    .operands = "[PATH...]",
    .summary = "print the report of one or more profiles",
    .description =
        "Merges the profiles, and those in any directory that is named, into one report. "
        "With no PATH it reports the newest run in this directory or, if there is none, in "
        "GPUTRACE_DIR.\n"
        "A profile can be read at any time, also while its process runs or after it was killed.",
    .flags = flags,
    .run = run,
    .prepare = prepare,
};
