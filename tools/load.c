#include "tools/load.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/model/merge.h"
#include "report/support/words.h"
#include "report/symbols/binaries.h"
#include "tools/clock.h"
#include "tools/find.h"
#include "tools/verb.h"

static LIST(const char) groups; // each NAME=REGEX

void take_group(const struct flag *flag, const char *value) {
  static struct arena arena;
  (void)flag;
  LIST_ADD(&arena, groups, value);
}

static void define_group(struct report *report, const char *definition) {
  const char *equals = strchr(definition, '=');
  if (!equals || equals == definition || !equals[1])
    fail("--group is NAME=REGEX, not '%s'", definition);
  const char *name = arena_copy(&report->arena, definition, equals - definition);
  const char *error = report_define_group(report, name, equals + 1);
  if (error) fail("--group %s: %s", definition, error);
}

struct progress {
  double next_ms;
  bool is_shown;
};

// Only on a terminal, and only once the work has taken long enough to wonder about.
static void progress_show(struct progress *progress, size_t done, size_t count) {
  double now_ms = clock_ms(CLOCK_MONOTONIC);
  if (now_ms < progress->next_ms) return;
  progress->next_ms = now_ms + 200;
  if (!done || !isatty(STDERR_FILENO)) return;
  fprintf(stderr, "\rgputrace: reading profile %zu of %zu", done + 1, count);
  progress->is_shown = true;
}

static void progress_clear(struct progress *progress) {
  if (progress->is_shown) fputs("\r\033[K", stderr);
  progress->is_shown = false;
}

static void add_files(struct report *report, const struct found *found) {
  struct progress progress = {0};
  for (size_t i = 0; i < found->files.count; i++) {
    const struct found_file *file = found->files.rows[i];
    progress_show(&progress, i, found->files.count);
    struct profile profile;
    if (profile_open(&profile, file->path)) {
      report_add_profile(report, &profile);
      profile_close(&profile);
      continue;
    }
    progress_clear(&progress);
    if (file->was_named) fail("%s: %s", file->path, profile.error);
    notice("%s: %s", file->path, profile.error);
    report_add_gap(report, "unreadable_profile", "%s: %s", file->path, profile.error);
  }
  progress_clear(&progress);
}

// NULL if no file could be read; each has then been named.
static struct report *merge_files(struct found *found, bool is_at_end) {
  struct symbolizer *symbolizer = binaries_symbolizer_create();
  struct report *report = report_create(symbolizer);
  report->is_at_end = is_at_end;
  LIST_EACH (definition, groups) define_group(report, definition);
  add_files(report, found);
  binaries_symbolizer_destroy(symbolizer);
  arena_clear(&found->arena);
  if (!report->processes.count) {
    report_destroy(report);
    return NULL;
  }
  report_finish(report);
  return report;
}

struct report *report_load(char *const *paths, size_t count) {
  struct found found = {0};
  for (size_t i = 0; i < count; i++) find_path(&found, paths[i]);
  if (!count) find_newest_run(&found);
  keep_distinct(&found);
  size_t dropped = drop_unreadable_users(&found);
  if (dropped)
    notice("passed over %zu unreadable profile%s of other users", dropped, plural((double)dropped));
  struct report *report = merge_files(&found, false);
  if (!report) exit(STATUS_BAD_INPUT);
  if (report->run_count > 1)
    notice("these profiles come from %zu separate runs, which are added up", report->run_count);
  return report;
}

struct report *report_load_run(const char *directory, uint64_t run) {
  struct found found = {0};
  find_in_directory(&found, directory);
  keep_run(&found, run);
  return merge_files(&found, true);
}
