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

// A profile, or the profiles directly in a directory. Calls fail if a directory has none.
void find_path(struct found *found, const char *path);

// That of this directory or, if it holds no profile, of GPUTRACE_DIR. Calls fail if there is none.
void find_newest_run(struct found *found);

bool names_profile(const char *path);

// False, with errno set, if the directory cannot be read.
bool find_in_directory(struct found *found, const char *directory);

// Each drops files from the list.
void keep_distinct(struct found *found);
void keep_run(struct found *found, uint64_t run);

// Drops the files, seen in a shared directory, of other users whose profiles cannot be read at all.
// Returns how many.
size_t drop_strangers(struct found *found);
