// Lists the profiles that paths stand for.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "report/support/arena.h"

struct found {
  struct arena arena;
  LIST(struct found_file {
    const char *path;
    bool was_named; // by the user, rather than seen in a directory
  })
  files;
};

// Adds a profile, or the profiles directly in a directory. Calls fail() if a directory has none.
void find_path(struct found *found, const char *path);

// Adds the newest run in the current directory or, if that holds no profile, in GPUTRACE_DIR. Calls
// fail() if there is none.
void find_newest_run(struct found *found);

bool names_profile(const char *path);

// False, with errno set, if the directory cannot be read.
bool find_in_directory(struct found *found, const char *directory);

// Each drops files from the list.
void keep_distinct(struct found *found);
void keep_run(struct found *found, uint64_t run);

// In a shared directory, drops the files of other users none of whose profiles can be read. Returns
// how many were dropped.
size_t drop_unreadable_users(struct found *found);
