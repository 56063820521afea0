// Keeps the file up to date with segments that are only in memory, by writing the pages that
// changed.
#pragma once

#include "preload/store/file.h"

// Starts writing a snapshot every few seconds. `used` is where the records end, and the file is
// already correct up to `used_in_file`. `on_error` gets an errno value, on a thread with no
// standard error.
void snapshots_start(struct profile_file *file, const atomic_size_t *used, size_t used_in_file,
                     void (*on_error)(int error));

// A record had no room even in memory, so no snapshot will be whole.
void snapshots_note_loss(void);

// Writes the last snapshot, and gives up on a filesystem that does not answer. 0 or an errno value.
int snapshots_finish(void);
