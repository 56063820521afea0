// Changes, as a person reads them.
#include <math.h>
#include <string.h>

#include "report/writers/page.h"
#include "tools/diff/changes.h"

static const struct section {
  const char *table, *title;
  const char *field_heading, *key_heading; // NULL where that column would say nothing
} sections[] = {
    {"findings", "Findings", NULL, "<finding"},
    {"total", "Totals", "<field", NULL},
    {"kernels", "Kernels", "<field", "<kernel"},
    {"lines", "Lines", "<field", "<call"},
    {"groups", "Groups", NULL, "<group"},
    {"transfers", "Transfers", "<field", "<direction"},
    {"allocations", "Allocations", "<field", "<memory"},
    {"pooled", "In pools", "<field", "<operator"},
    {"collectives", "Communication", "<field", "<function"},
    {"calls", "Calls", "<field", "<function"},
    {"ranges", "Ranges", "<field", "<range"},
};

const char *figure_words(struct arena *arena, double value, double other, enum unit unit) {
  struct words rounded = measure_words(value, unit);
  if (value == other || strcmp(rounded.text, measure_words(other, unit).text))
    return arena_printf(arena, "%s", rounded.text);
  if (unit == UNIT_BYTES) return arena_printf(arena, "%s B", count_words(value).text);
  return arena_printf(arena, "%.9g%s", value, unit == UNIT_MS ? " ms" : "");
}

const char *change_words(struct arena *arena, double old, double new) {
  if (isnan(old) || isnan(new)) return "";
  if (old == 0) return "new";
  if (new == 0) return "gone";
  if (new >= 3 * old) return arena_printf(arena, new < 100 * old ? "x%.1f" : "x%.0f", new / old);
  double percent = 100 * (new - old) / old;
  if (percent < -99.9) percent = -99.9; // since something is left
  return arena_printf(arena, fabs(percent) < 0.1 ? "%+.1g%%" : "%+.1f%%", percent);
}

static void add_row(struct table *table, const struct section *section,
                    const struct change *change) {
  struct arena *arena = table->page->arena;
  table_text(table, figure_words(arena, change->old, change->new, change->unit));
  table_text(table, figure_words(arena, change->new, change->old, change->unit));
  table_text(table, change_words(arena, change->old, change->new));
  if (section->field_heading) table_text(table, change->field);
  if (section->key_heading) table_text(table, change->key);
}

static void write_section(const struct page *page, const struct section *section,
                          change_list changes, size_t limit) {
  struct table table = {.page = page,
                        .headings = {"old", "new", "change",
                                     section->field_heading ?: section->key_heading,
                                     section->field_heading ? section->key_heading : NULL}};
  size_t count = 0;
  LIST_EACH (change, changes)
    if (!strcmp(change->table, section->table) && count++ < limit) add_row(&table, section, change);
  if (!count) return;
  page_heading(page, "%s", section->title);
  table_print(&table, count > limit ? count - limit : 0);
}

void changes_write_text(FILE *out, struct arena *arena, change_list changes, size_t limit) {
  struct page page = {out, arena, wants_colour(out)};
  for (size_t i = 0; i < sizeof sections / sizeof *sections; i++)
    write_section(&page, &sections[i], changes, limit);
}
