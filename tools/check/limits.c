// --max and --min
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "preload/options.h"
#include "tools/check/verdict.h"
#include "tools/diff/changes.h"
#include "tools/nearest.h"
#include "tools/verb.h"

static const struct {
  const char *text;
  enum unit unit;
  double scale;
} suffixes[] = {
    {"ns", UNIT_MS, 1e-6},      {"us", UNIT_MS, 1e-3},  {"\u00b5s", UNIT_MS, 1e-3},
    {"ms", UNIT_MS, 1},         {"s", UNIT_MS, 1e3},    {"min", UNIT_MS, 6e4},
    {"%", UNIT_PERCENT, 1},     {"%", UNIT_RATIO, .01}, {"GB/s", UNIT_GB_S, 1},
    {"/s", UNIT_PER_SECOND, 1},
};

static const char *const expected[] = {
    [UNIT_COUNT] = "a whole number, such as 20000",
    [UNIT_BYTES] = "a size, such as 4096, 64K or 1.5GiB",
    [UNIT_MS] = "a time, such as 250 (milliseconds), 40us or 1.5s",
    [UNIT_PERCENT] = "a percentage, such as 5 or 2.5%",
    [UNIT_RATIO] = "a number, such as 0.8",
    [UNIT_PER_SECOND] = "a number, such as 20000",
    [UNIT_GB_S] = "a number of GB/s, such as 12.5",
};

static double number_with_suffix(const char *text, enum unit unit) {
  char *end;
  double number = strtod(text, &end);
  if (end == text) return NAN;
  end += strspn(end, " ");
  if (!*end) return number;
  for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
    if (suffixes[i].unit == unit && !strcasecmp(end, suffixes[i].text))
      return number * suffixes[i].scale;
  return NAN;
}

double figure_parse(const char *text, enum unit unit, const char *what) {
  uint64_t bytes;
  if (unit == UNIT_BYTES && size_parse(text, &bytes)) return (double)bytes;
  double number = number_with_suffix(text, unit);
  bool must_be_whole = unit == UNIT_COUNT || unit == UNIT_BYTES;
  if (number >= 0 && number < 0x1p63 && (!must_be_whole || number == (double)(uint64_t)number))
    return number;
  fail("%s needs %s, not '%s'%s", what, expected[unit], text,
       strchr(text, ',') ? ": a comma could be a decimal point or a separator, so leave it out"
                         : "");
}

// A key may be given by its path in the JSON, such as total.memory.peak_memory_usage.
static const char *without_path(const char *key) {
  if (!strncasecmp(key, "total.", strlen("total."))) key += strlen("total.");
  for (enum summary_block block = 0; block < BLOCK_COUNT; block++) {
    size_t length = strlen(summary_blocks[block].key);
    if (!strncasecmp(key, summary_blocks[block].key, length) && key[length] == '.')
      return key + length + 1;
  }
  return key;
}

struct figure {
  const char *key;
  enum unit unit;
  double value;
};

static struct figure figure_named(struct report *report, const char *key) {
  struct nearest nearest = {.typed = without_path(key)};
  for (const struct summary_field *field = summary_fields;
       field < summary_fields + summary_field_count; field++)
    if (nearest_offer(&nearest, field->key))
      return (struct figure){field->key, field->unit, field->value(&report->totals)};
  LIST_EACH (group, report->groups)
    if (nearest_offer(&nearest, group->name))
      return (struct figure){group->name, UNIT_COUNT, (double)group->launches};
  const char *guess = nearest_guess(&report->arena, &nearest);
  fail("unknown key '%s'%s", key,
       *guess ? guess : "; the keys are under \"total\" in gputrace report --format json");
}

void judge_limit(struct verdict *verdict, const char *text, bool is_maximum) {
  struct report *report = verdict->report;
  struct arena *arena = &report->arena;
  const char *equals = strchr(text, '=');
  if (!equals || equals == text)
    fail("--%s needs KEY=VALUE, such as peak_memory_usage=2G, not '%s'", is_maximum ? "max" : "min",
         text);
  struct figure figure = figure_named(report, trimmed(arena, text, equals - text));
  double limit =
      figure_parse(trimmed(arena, equals + 1, strlen(equals + 1)), figure.unit, figure.key);
  if (isnan(figure.value))
    fail("%s was not measured in this run (it is null), so it cannot be checked; `gputrace report` "
         "lists the gaps",
         figure.key);
  bool passed = is_maximum ? figure.value <= limit : figure.value >= limit;
  // Lost events can only have made a sum too low, but move a ratio either way.
  bool is_sum = figure.unit == UNIT_COUNT || figure.unit == UNIT_BYTES || figure.unit == UNIT_MS;
  if ((!is_sum || passed == is_maximum) && doubt_if_short(verdict, figure.key))
    verdict->doubtful_failures += !passed;
  static const char *const relations[2][2] = {{"below the minimum of", "at least"},
                                              {"above the maximum of", "at most"}};
  verdict_add(verdict, passed, "%s is %s, %s %s", figure.key,
              figure_words(arena, figure.value, limit, figure.unit), relations[is_maximum][passed],
              figure_words(arena, limit, figure.value, figure.unit));
}
