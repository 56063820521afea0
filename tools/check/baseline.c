// --baseline
#include <math.h>
#include <string.h>

#include "report/writers/json.h"
#include "tools/check/verdict.h"
#include "tools/diff/changes.h"
#include "tools/verb.h"

enum { LINES_PER_TABLE = 5 };

static bool is_exact(enum unit unit) { return unit == UNIT_COUNT || unit == UNIT_BYTES; }

static bool is_gated(const struct summary_field *field) {
  // Freeing more is no harm, and how many kernels are seen to finish can depend on timing.
  static const char *const exempt[] = {"total_deallocations", "bytes_deallocated",
                                       "total_kernel_executions"};
  for (size_t i = 0; i < sizeof exempt / sizeof *exempt; i++)
    if (!strcmp(field->key, exempt[i])) return false;
  return is_exact(field->unit);
}

static void show_rows_that_grew(struct verdict *verdict, const struct side *baseline) {
  struct arena *arena = &verdict->report->arena;
  struct side now = {.path = "this run", .json = json_of_report(verdict->report)};
  change_list all = changes_between(arena, baseline, &now), grown = {0};
  LIST_EACH (change, all)
    if (is_exact(change->unit) && change->new > change->old && strcmp(change->table, "total"))
      LIST_ADD(arena, grown, change);
  changes_write_text(verdict->out, arena, grown, LINES_PER_TABLE);
  if (grown.count) fputc('\n', verdict->out);
  side_release(&now);
}

void judge_baseline(struct verdict *verdict, const struct side *baseline,
                    double tolerance_percent) {
  struct arena *arena = &verdict->report->arena;
  size_t failed = verdict->failed, compared = 0, fell = 0;
  const char *missing = NULL;
  for (const struct summary_field *field = summary_fields;
       field < summary_fields + summary_field_count; field++) {
    if (!is_gated(field)) continue;
    double old = side_number(baseline, side_block(baseline, field->block), field->key);
    double new = field->value(&verdict->report->totals);
    if (isnan(old)) {
      missing = missing ? arena_printf(arena, "%s, %s", missing, field->key) : field->key;
      continue;
    }
    compared++;
    fell += new < old;
    if (100 * (new - old) <= old * tolerance_percent) continue;
    verdict_add(verdict, false, "%s grew from %s to %s%s", field->key,
                figure_words(arena, old, new, field->unit),
                figure_words(arena, new, old, field->unit),
                old > 0 ? arena_printf(arena, " (%s)", change_words(arena, old, new)) : "");
  }
  if (!compared) fail("%s has no count or size to compare", baseline->path);
  if (missing) notice("not compared, since %s has no figure for %s", baseline->path, missing);
  if (verdict->failed > failed) return show_rows_that_grew(verdict, baseline);
  doubt_if_short(verdict, "the baseline");
  verdict_add(verdict, true, "none of %zu counts and sizes grew%s from %s%s", compared,
              tolerance_percent > 0 ? arena_printf(arena, " by over %g%%", tolerance_percent) : "",
              baseline->path,
              fell ? arena_printf(arena, "; %zu fell, which a new baseline would hold", fell) : "");
}
