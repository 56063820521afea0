// What the process's environment says: our options, the run, and its place in a parallel job.
#pragma once

#include <stddef.h>

#include "report/format/profile.h"

// Reads `options` and the rest, while the environment is still the one that the process was given.
void environment_read(void);

// Warns of each bad option in one line. Later calls do nothing.
void environment_warn_once(void);

// The directory for profiles: absolute, so that a later chdir does not move it. NULL if unknown.
const char *environment_directory(void);

// The arguments, separated by spaces and cut to `limit` bytes. Free it. NULL if they cannot be
// read.
char *environment_command_line(size_t limit);

// Fills in run, batch, job, rank and rank_count.
void environment_identify(struct profile_header *header);
