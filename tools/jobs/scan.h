// Finds the profiles below some paths, and sorts them into runs.
#pragma once

#include <sys/types.h>

#include "report/model/runs.h"
#include "report/support/arena.h"
#include "report/support/map.h"

struct scanned_file {
  const char *path;
  struct scanned_directory *directory;
  uid_t owner;
  bool is_unreadable;       // its header can be read, but not the rest
  struct run_member member; // after scan_finish, its run_index counts over all owners
};

struct scan {
  struct arena arena;
  LIST(struct scanned_file) files; // after scan_finish, by run and start
  struct map seen;                 // files, by device and inode
  struct map directories;          // by their path's hash

  size_t skipped_count;
  const char *first_skipped; // its path and the reason
};

// Adds a profile, or searches a directory to any depth. Calls fail() if there is no such path.
void scan_path(struct scan *scan, const char *path);
void scan_finish(struct scan *scan);

// Counts a file or directory that could not be read.
void scan_skip(struct scan *scan, const char *path, const char *reason);

// The directory that holds these profiles and no others, or NULL.
const char *scan_own_directory(struct scanned_file *const *files, size_t count);
