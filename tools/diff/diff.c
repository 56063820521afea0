// gputrace diff
#include <string.h>

#include "report/support/words.h"
#include "report/writers/json.h"
#include "tools/diff/changes.h"
#include "tools/verb.h"

enum { LINES_PER_TABLE = 20 };

static bool as_json;

static void take_format(const struct flag *flag, const char *value) {
  (void)flag;
  as_json = !strcmp(value, "json");
}

static void write_json(change_list changes) {
  json_t *rows = json_array();
  LIST_EACH (change, changes)
    json_array_append_new(rows, json_pack("{ss ss ss so so ss?}", "table", change->table, "key",
                                          change->key, "field", change->field, "old",
                                          json_of_measure(change->old, change->unit), "new",
                                          json_of_measure(change->new, change->unit), "api",
                                          *change->api ? change->api : NULL));
  json_t *all = json_pack("{si so}", "schema", JSON_SCHEMA, "changes", rows);
  json_print(stdout, all);
  json_decref(all);
}

static void write_verdicts(struct arena *arena, const struct side *old, const struct side *new) {
  const char *before = text_at(json_object_get(old->json, "verdict"), "message");
  const char *after = text_at(json_object_get(new->json, "verdict"), "message");
  if (*before && *after && strcmp(before, after))
    printf("  old: %s\n  new: %s\n", printable(arena, before), printable(arena, after));
}

static int run(int count, char **paths) {
  if (count != 2) fail("diff takes two paths, OLD and NEW, and was given %d", count);
  struct side old = side_load(paths[0]), new = side_load(paths[1]);
  struct arena arena = {0};
  change_list changes = changes_between(&arena, &old, &new);
  if (as_json) {
    write_json(changes);
  } else {
    printf("%s change%s from %s to %s\n", changes.count ? count_words(changes.count).text : "No",
           plural(changes.count), printable(&arena, old.path), printable(&arena, new.path));
    write_verdicts(&arena, &old, &new);
    changes_write_text(stdout, &arena, changes, LINES_PER_TABLE);
  }
  arena_clear(&arena);
  side_release(&old);
  side_release(&new);
  return STATUS_FINE;
}

static const struct flag flags[] = {
    {"format", 'f', "FORMAT", "text (the default), or json, which has every change", take_format,
     .choices = "text json"},
    GROUP_FLAG,
    {0},
};

const struct verb diff_verb = {
    .name = "diff",
    .operands = "OLD NEW",
    .summary = "show what changed between two runs",
    .description =
        "OLD and NEW are each a profile, a directory of profiles or a saved JSON report. Rows are "
        "matched by name and source position, so the program may have been edited and rebuilt in "
        "between. The largest changes come first.\n"
        "Every change of a count or a size is shown, and a change of time if it is at least 10% "
        "and 1 ms. The exit status is 0 whatever changed; `gputrace check` is the gate.",
    .flags = flags,
    .run = run,
};
