// Finds libgputrace.so beside the command. Each function calls fail() if it is not there.
#pragma once

#include <stdbool.h>

#include "report/support/arena.h"

// Absolute, with no symbolic link in its directory.
const char *library_path(struct arena *arena);

// Adds the library to this process's LD_PRELOAD, for the programs that it starts.
void library_preload(struct arena *arena);

// False for a path that the dynamic loader would split or expand.
bool can_be_preloaded(const char *path);
