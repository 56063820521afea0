// A window on running processes: their profiles are read as it opens and again as it closes.
#pragma once

#include "report/model/report.h"
#include "report/support/map.h"
#include "tools/find.h"

struct live_window {
  struct arena arena;
  struct map by_path;
  LIST(struct windowed {
    const char *path;
    struct profile *earlier; // NULL unless the process was running as the window opened
    const char *draft;       // the window's profile, once it has closed; NULL if it has none
  })
  files;
};

// Returns the number of processes that are running.
size_t live_window_open(struct live_window *window, const struct found *found);

// Writes the window's profiles into `directory`, under hidden names. Profiles in `found` that did
// not exist when the window opened count from their start. Returns NULL, or what went wrong, in
// which case none is written.
const char *live_window_close(struct live_window *window, const struct found *found,
                              const char *directory, bool with_timeline);

size_t live_window_draft_count(const struct live_window *window);
void live_window_remove_drafts(struct live_window *window);

// `report --next`: waits, and returns the report of that time. Otherwise like report_load.
struct report *report_load_next(char *const *paths, size_t count, double length_ms);
