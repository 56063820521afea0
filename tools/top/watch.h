// The running processes that `top` shows, and how they change from one refresh to the next.
#pragma once

#include "report/model/report.h"
#include "report/support/map.h"

struct watch_sample {
  struct report *report; // of one profile; NULL if there is none yet
  double at_ms;          // when its counters were current
};

struct watched {
  char *path;
  int found_in_pid; // the process in whose mappings the file was found, or 0
  struct watch_sample now, before;
  struct watched *next;
};

struct watch {
  char *const *paths; // profiles or directories; with none, this user's processes are searched
  size_t path_count;
  struct watched *first;
  struct map exited; // files that need not be opened again
  // Only during watch_discover.
  struct map by_path;
  struct watched **end;
};

// Adds the profiles that have appeared. None is read yet.
void watch_discover(struct watch *watch);

// Discovers, reads every profile again, and drops those whose processes have ended.
void watch_refresh(struct watch *watch);

void watch_clear(struct watch *watch);
