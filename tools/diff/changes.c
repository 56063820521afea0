#include "tools/diff/changes.h"

#include <math.h>
#include <string.h>

#include "report/support/words.h"
#include "tools/diff/pairs.h"

#define COUNT(name)                                                                                \
  { name, UNIT_COUNT }
#define BYTES(name)                                                                                \
  { name, UNIT_BYTES }
#define MS(name)                                                                                   \
  { name, UNIT_MS }
#define TIME MS("time_ms")

static const struct compared_table tables[] = {
    {"findings", "rule", {COUNT("count")}},
    {"kernels", "name", {COUNT("count"), TIME}},
    {"lines",
     "name",
     {COUNT("count"), BYTES("bytes"), MS("host_ms"), MS("device_ms"), MS("idle_before_ms")}},
    {"transfers", "direction", {COUNT("count"), BYTES("bytes"), TIME}},
    {"allocations",
     "kind",
     {COUNT("count"), BYTES("bytes"), COUNT("live_count"), BYTES("live_bytes"),
      BYTES("bytes_at_peak")}},
    {"pooled",
     "operator",
     {COUNT("count"), BYTES("bytes"), BYTES("live_bytes"), BYTES("bytes_at_peak")}},
    {"collectives", "name", {COUNT("count"), BYTES("bytes"), TIME}},
    {"calls", "name", {COUNT("count"), COUNT("errors"), TIME}},
    {"ranges",
     "name",
     {COUNT("count"), TIME, COUNT("kernel_submissions"), BYTES("bytes_transferred"),
      BYTES("bytes_allocated")}},
};

enum { FRAMES_IN_KEY = 2 };

struct comparison {
  struct arena *arena;
  const struct side *old, *new;
  double wall_ms; // the longer
  change_list changes;
};

static double larger_known(double first, double second) {
  return first > second || isnan(second) ? first : second;
}

static bool is_a_change(const struct change *change, double repeats) {
  if (isnan(change->old) || isnan(change->new)) return !isnan(change->old) != !isnan(change->new);
  double size = fabs(change->new - change->old);
  switch (change->unit) {
  case UNIT_COUNT:
  case UNIT_BYTES: return size > 0;
  case UNIT_MS: return size * repeats >= 1 && size >= larger_known(change->old, change->new) / 10;
  case UNIT_PERCENT: return size >= 10;
  default: return false; // a quotient of figures that are compared themselves
  }
}

// `whole` is what a change of count or bytes is a share of. NULL if there is no change.
static struct change *add_change(struct comparison *comparison, struct change change,
                                 double whole) {
  double repeats = change.repeats ?: 1;
  if (!is_a_change(&change, repeats)) return NULL;
  if (change.unit == UNIT_MS) whole = comparison->wall_ms;
  if (change.unit == UNIT_PERCENT) whole = 100;
  change.weight = repeats * fabs(change.new - change.old) / whole;
  struct change *kept = arena_copy(comparison->arena, &change, sizeof change);
  LIST_ADD(comparison->arena, comparison->changes, kept);
  return kept;
}

static double column_sum(const struct side *side, const char *table, const char *column) {
  double sum = 0;
  size_t i;
  const json_t *row;
  json_array_foreach(side_rows(side, table), i, row) sum +=
      larger_known(side_number(side, row, column), 0);
  return sum;
}

// A figure that only one side has, such as one of a later version, is not compared.
static void compare_figure(struct comparison *comparison, struct change change, const char *name,
                           const json_t *old, const json_t *new) {
  if (!json_object_get(old, name) || !json_object_get(new, name)) return;
  change.api = "";
  change.old = side_number(comparison->old, old, name);
  change.new = side_number(comparison->new, new, name);
  add_change(comparison, change, larger_known(change.old, change.new));
}

static void compare_totals(struct comparison *comparison) {
  const struct side *old = comparison->old, *new = comparison->new;
  struct change wall = {"total",
                        "processes",
                        "wall_time_ms",
                        "",
                        .unit = UNIT_MS,
                        .old = column_sum(old, "processes", "wall_time_ms"),
                        .new = column_sum(new, "processes", "wall_time_ms")};
  comparison->wall_ms = larger_known(wall.old, wall.new);
  if (wall.old > 0 && wall.new > 0) add_change(comparison, wall, 0);
  for (size_t i = 0; i < summary_field_count; i++) {
    const struct summary_field *field = &summary_fields[i];
    struct change change = {"total", summary_blocks[field->block].key, field->key,
                            .unit = field->unit};
    compare_figure(comparison, change, field->key, side_block(old, field->block),
                   side_block(new, field->block));
  }
}

static void compare_groups(struct comparison *comparison) {
  json_t *groups = json_object_get(comparison->new->json, "groups"), *launches;
  const char *name;
  json_object_foreach(groups, name, launches) if (!summary_field_find(name))
      compare_figure(comparison, (struct change){"groups", name, "launches", .unit = UNIT_COUNT},
                     name, json_object_get(comparison->old->json, "groups"), groups);
}

static bool is_installed(const json_t *frame) {
  return position_is_installed(text_at(frame, "function"), text_at(frame, "file"),
                               text_at(frame, "module"));
}

// Not text that was given to exec, whose file is "<string>".
static bool is_own(const json_t *frame) {
  const char *file = text_at(frame, "file");
  return *file && *file != '<' && !is_installed(frame);
}

static const char *frame_key(struct arena *arena, const json_t *frame) {
  const char *function = text_at(frame, "function"), *file = text_at(frame, "file");
  const char *place = *file ? arena_printf(arena, "%s:%.0f", base_name(file),
                                           json_number_value(json_object_get(frame, "line")))
                            : base_name(text_at(frame, "module"));
  return *function ? arena_printf(arena, "%s (%s)", function, place) : place;
}

static const char *row_key(struct arena *arena, const struct compared_table *table,
                           const json_t *row) {
  const char *key = text_at(row, table->identity);
  if (!*key) key = text_at(row, "pool");
  const json_t *stack = json_object_get(row, "stack");
  size_t depth = json_array_size(stack), lead = 0;
  while (lead < depth && !is_own(json_array_get(stack, lead))) lead++;
  if (lead == depth) lead = 0;
  const json_t *first = json_array_get(stack, lead);
  if (first && !*text_at(first, "function") && !*text_at(first, "file"))
    return arena_printf(arena, "%s in %s", key, base_name(text_at(first, "module")));
  for (size_t i = lead, shown = 0; i < depth && shown < FRAMES_IN_KEY; i++) {
    const json_t *frame = json_array_get(stack, i);
    if (is_installed(first) || !is_installed(frame))
      key = arena_printf(arena, "%s %s %s", key, shown++ ? "<" : "at", frame_key(arena, frame));
  }
  return key;
}

// Which calls are slow enough to get a line varies from run to run, and so do sampled counts. The
// counts of allocating lines are compared in the table of allocations.
static bool has_exact_count(const json_t *line) {
  const char *kind = text_at(line, "kind");
  return strcmp(kind, "other") && strcmp(kind, "allocation") &&
         !json_is_true(json_object_get(line, "estimated"));
}

static bool says_something_of_line(const struct change *change, const struct pair *pair) {
  if (change->unit == UNIT_MS) return !isnan(change->old) && !isnan(change->new);
  return has_exact_count(pair->old ?: pair->new) && has_exact_count(pair->new ?: pair->old);
}

static double mean_ms(const struct side *side, const json_t *kernel) {
  bool is_estimated = json_is_true(json_object_get(kernel, "estimated"));
  return side_number(side, kernel, "time_ms") /
         side_number(side, kernel, is_estimated ? "count" : "timed");
}

// An older report has no medians. The mean is then compared instead, where it says more than the
// total does.
static void compare_launch_time(struct comparison *comparison, const struct pair *pair) {
  const struct side *old = comparison->old, *new = comparison->new;
  double old_count = side_number(old, pair->old, "count");
  double new_count = side_number(new, pair->new, "count");
  struct change change = {"kernels",
                          text_at(pair->new, "name"),
                          "median_ms",
                          text_at(pair->new, "api"),
                          UNIT_MS,
                          side_number(old, pair->old, "median_ms"),
                          side_number(new, pair->new, "median_ms"),
                          .repeats = new_count};
  if (isnan(change.old + change.new) && old_count != new_count) {
    change.field = "mean_ms";
    change.old = mean_ms(old, pair->old);
    change.new = mean_ms(new, pair->new);
  }
  if (isfinite(change.old + change.new)) add_change(comparison, change, 0);
}

static void compare_steps(struct comparison *comparison) {
  const json_t *old = json_object_get(comparison->old->json, "steps");
  const json_t *new = json_object_get(comparison->new->json, "steps");
  struct change change = {"total", "steps", "step_median_ms", .unit = UNIT_MS,
                          .repeats = side_number(comparison->new, new, "count")};
  compare_figure(comparison, change, "median_ms", old, new);
}

static void compare_table(struct comparison *comparison, const struct compared_table *table) {
  const struct side *old = comparison->old, *new = comparison->new;
  if (!side_rows(old, table->name) || !side_rows(new, table->name)) return;
  bool is_lines = !strcmp(table->name, "lines");
  if (is_lines && (old->lost_a_binary || new->lost_a_binary)) return;
  pair_list pairs = pair_rows(comparison->arena, table, old, new);
  for (const struct column *column = table->columns; column->name; column++) {
    double whole = larger_known(column_sum(old, table->name, column->name),
                                column_sum(new, table->name, column->name));
    LIST_EACH (pair, pairs) {
      const json_t *row = pair->new ?: pair->old;
      struct change change = {.table = table->name,
                              .field = column->name,
                              .api = text_at(row, "api"),
                              .unit = column->unit,
                              .old = pair->old ? side_number(old, pair->old, column->name) : 0,
                              .new = pair->new ? side_number(new, pair->new, column->name) : 0};
      if (is_lines && !says_something_of_line(&change, pair)) continue;
      struct change *kept = add_change(comparison, change, whole);
      if (kept) kept->key = row_key(comparison->arena, table, row);
    }
  }
  if (strcmp(table->name, "kernels")) return;
  LIST_EACH (pair, pairs)
    if (pair->old && pair->new) compare_launch_time(comparison, pair);
}

static int largest_first(const void *first, const void *second) {
  const struct change *a = first, *b = second;
  return descending(a->weight, b->weight);
}

change_list changes_between(struct arena *arena, const struct side *old, const struct side *new) {
  struct comparison comparison = {arena, old, .new = new};
  compare_totals(&comparison);
  compare_steps(&comparison);
  compare_groups(&comparison);
  for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
    compare_table(&comparison, &tables[i]);
  LIST_SORT(comparison.changes, largest_first);
  return comparison.changes;
}
