#include "tools/run/window.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "report/support/words.h"
#include "tools/clock.h"

static struct found files_of_run(const struct run_window *window) {
  struct found found = {0};
  find_in_directory(&found, window->directory);
  keep_run(&found, window->run);
  return found;
}

static void step(struct run_window *window) {
  struct found found = files_of_run(window);
  if (window->state++ == WINDOW_OPEN)
    window->error = live_window_close(&window->live, &found, window->directory, true);
  else if (window->delay_ms > 0)
    live_window_open(&window->live, &found);
  arena_clear(&found.arena);
}

double run_window_advance(void *data) {
  struct run_window *window = data;
  while (window->state == WINDOW_AHEAD || (window->state == WINDOW_OPEN && window->length_ms > 0)) {
    double due_ms = window->delay_ms + (window->state == WINDOW_OPEN ? window->length_ms : 0);
    double left_ms = window->launched_ms + due_ms - clock_ms(CLOCK_MONOTONIC);
    if (left_ms > 0) return left_ms;
    step(window);
  }
  return -1;
}

static const char *replace_profiles(struct run_window *window, const struct found *found) {
  struct arena *arena = &window->live.arena;
  LIST_EACH (file, found->files)
    if (rename(file->path, arena_printf(arena, "%s.whole", file->path)))
      return arena_printf(arena, "%s: %s", file->path, strerror(errno));
  LIST_EACH (file, window->live.files)
    if (file->draft && rename(file->draft, file->path))
      return arena_printf(arena, "%s: %s", file->path, strerror(errno));
  return NULL;
}

const char *run_window_finish(struct run_window *window) {
  struct arena *arena = &window->live.arena;
  struct words ran = time_words(clock_ms(CLOCK_MONOTONIC) - window->launched_ms);
  if (window->state == WINDOW_AHEAD)
    return arena_printf(arena, "--delay %s is longer than the run, which ended after %s",
                        time_words(window->delay_ms).text, ran.text);
  if (window->state == WINDOW_OPEN && window->length_ms > 0)
    return arena_printf(arena, "the window, to %s, is longer than the run, which ended after %s",
                        time_words(window->delay_ms + window->length_ms).text, ran.text);
  if (window->state == WINDOW_OPEN) step(window);
  if (window->error) return window->error;
  struct found found = files_of_run(window);
  const char *error = NULL;
  if (live_window_draft_count(&window->live))
    error = replace_profiles(window, &found);
  else if (found.files.count)
    error = "no process that used a GPU was running in the window";
  if (error) live_window_remove_drafts(&window->live);
  arena_clear(&found.arena);
  return error;
}
