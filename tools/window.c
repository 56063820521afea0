#include "tools/window.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "report/format/window/window.h"
#include "report/support/hash.h"
#include "report/support/numbers.h"
#include "report/support/words.h"
#include "tools/clock.h"
#include "tools/load.h"

enum { POLL_MS = 100 };

// Another host's lock may not show here, so only time tells whether a periodic copy is renewed.
static bool may_be_running(const struct profile *profile) {
  uint32_t flags = profile->header.flags;
  return !(flags & PROFILE_EXITED) && !profile->header.window_start_tick &&
         (profile->writer_alive || flags & PROFILE_SNAPSHOT);
}

static bool is_running(const char *path) {
  struct profile profile;
  if (!profile_open_header(&profile, path)) return false;
  bool running = may_be_running(&profile);
  profile_close(&profile);
  return running;
}

static struct windowed *add_file(struct live_window *window, const char *path) {
  struct windowed *file = arena_alloc(&window->arena, sizeof *file);
  file->path = arena_printf(&window->arena, "%s", path);
  LIST_ADD(&window->arena, window->files, file);
  if (!map_put(&window->by_path, hash_text(path, 0), file)) out_of_memory();
  return file;
}

size_t live_window_open(struct live_window *window, const struct found *found) {
  size_t running = 0;
  LIST_EACH (each, found->files) {
    struct windowed *file = add_file(window, each->path);
    struct profile copy;
    if (!is_running(file->path)) continue;
    if (!profile_open_stopped(&copy, file->path)) {
      notice("%s: %s", file->path, copy.error);
      continue;
    }
    close(copy.fd); // a job can have more ranks than a process has descriptors
    copy.fd = -1;
    file->earlier = arena_copy(&window->arena, &copy, sizeof copy);
    running++;
  }
  return running;
}

// NULL, or what went wrong.
static const char *write_draft(struct live_window *window, struct windowed *file, const char *draft,
                               bool with_timeline) {
  struct profile later;
  if (!profile_open_stopped(&later, file->path))
    return arena_printf(&window->arena, "%s: %s", file->path, later.error);
  const struct profile *earlier = file->earlier;
  int error = 0;
  if (!earlier || (later.header.start_unix_ns == earlier->header.start_unix_ns &&
                   later.header.last_tick > earlier->header.last_tick)) {
    error = window_write(draft, &later, earlier, with_timeline);
    if (!error) file->draft = draft;
  }
  profile_close(&later);
  return error ? arena_printf(&window->arena, "%s: %s", draft, strerror(error)) : NULL;
}

const char *live_window_close(struct live_window *window, const struct found *found,
                              const char *directory, bool with_timeline) {
  const char *error = NULL;
  for (size_t i = 0; i < found->files.count && !error; i++) {
    const char *path = found->files.rows[i]->path;
    struct windowed *file = map_get(&window->by_path, hash_text(path, 0));
    if (file && !file->earlier) continue;
    const char *draft = arena_printf(&window->arena, "%s/.gputrace-window-%jx-%d-%zu", directory,
                                     (uintmax_t)hash_text(path, 0), getpid(), i);
    error = write_draft(window, file ?: add_file(window, path), draft, with_timeline);
  }
  LIST_EACH (file, window->files)
    if (file->earlier) profile_close(file->earlier);
  map_clear(&window->by_path);
  if (error) live_window_remove_drafts(window);
  return error;
}

size_t live_window_draft_count(const struct live_window *window) {
  size_t count = 0;
  LIST_EACH (file, window->files) count += file->draft != NULL;
  return count;
}

void live_window_remove_drafts(struct live_window *window) {
  LIST_EACH (file, window->files) {
    if (file->draft) unlink(file->draft);
    file->draft = NULL;
  }
}

static bool any_is_running(const struct live_window *window) {
  LIST_EACH (file, window->files)
    if (file->earlier && is_running(file->path)) return true;
  return false;
}

static void wait_while_running(const struct live_window *window, double length_ms) {
  double from_ms = clock_ms(CLOCK_MONOTONIC);
  for (double left_ms; (left_ms = from_ms + length_ms - clock_ms(CLOCK_MONOTONIC)) > 0;) {
    if (!any_is_running(window))
      fail("--next %s is longer than the run: the program ended after %s; without --next, its "
           "whole run is reported",
           time_words(length_ms).text, time_words(length_ms - left_ms).text);
    poll(NULL, 0, (int)smaller(left_ms + 1, POLL_MS));
  }
}

static void refuse_unreadable(const struct found *found) {
  LIST_EACH (file, found->files) {
    struct profile profile;
    if (!file->was_named) continue;
    if (!profile_open_header(&profile, file->path)) fail("%s: %s", file->path, profile.error);
    profile_close(&profile);
  }
}

// The report's processes get the paths of the live profiles, from which a timeline is read too.
static struct report *load_drafts(struct live_window *window) {
  char **drafts = arena_alloc(&window->arena, window->files.count * sizeof *drafts);
  size_t count = 0;
  LIST_EACH (file, window->files) {
    if (!file->draft) continue;
    drafts[count++] = (char *)file->draft;
    if (!map_put(&window->by_path, hash_text(file->draft, 0), file)) out_of_memory();
  }
  struct report *report = report_load(drafts, count);
  LIST_EACH (process, report->processes) {
    const struct windowed *file = map_get(&window->by_path, hash_text(process->path, 0));
    process->path = arena_printf(&report->arena, "%s", file->path);
  }
  map_clear(&window->by_path);
  return report;
}

static struct live_window next;

// Also runs if loading fails.
static void remove_next_drafts(void) { live_window_remove_drafts(&next); }

struct report *report_load_next(char *const *paths, size_t count, double length_ms) {
  struct found found = {0};
  for (size_t i = 0; i < count; i++) find_path(&found, paths[i]);
  if (!count) find_newest_run(&found);
  keep_distinct(&found);
  refuse_unreadable(&found);
  if (!live_window_open(&next, &found))
    fail("--next needs a running program, and %s ended; without --next, the whole run is reported",
         found.files.count == 1
             ? arena_printf(&found.arena, "that of %s has", found.files.rows[0]->path)
             : "these processes have all");
  wait_while_running(&next, length_ms);
  atexit(remove_next_drafts);
  const char *directory = getenv("TMPDIR");
  const char *error =
      live_window_close(&next, &found, directory && *directory ? directory : "/tmp", false);
  if (error) fail("%s", error);
  if (!live_window_draft_count(&next))
    fail("no profile was renewed within --next %s: the program has ended, or its profile is a "
         "periodic copy and needs a longer window",
         time_words(length_ms).text);
  struct report *report = load_drafts(&next);
  remove_next_drafts();
  arena_clear(&found.arena);
  return report;
}
