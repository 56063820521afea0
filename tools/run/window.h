// `run --delay` and `--duration`: the window, from its flags to its profiles.
#pragma once

#include "tools/window.h"

struct run_window {
  double delay_ms, length_ms; // 0 where not given
  const char *directory;
  uint64_t run;
  double launched_ms;

  enum { WINDOW_AHEAD, WINDOW_OPEN, WINDOW_CLOSED } state;
  struct live_window live;
  const char *error;
};

static inline bool run_window_is_wanted(const struct run_window *window) {
  return window->delay_ms > 0 || window->length_ms > 0;
}

// A child_timer, whose data is the window.
double run_window_advance(void *window);

// After the program has ended: replaces the run's profiles with the window's, and keeps the
// originals as NAME.whole. Returns NULL, or why there is no window, in which case nothing is
// replaced.
const char *run_window_finish(struct run_window *window);
