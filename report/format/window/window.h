// Records never move, so a later copy of a profile minus an earlier copy is the profile of the time
// between them: a window.
#pragma once

#include "report/format/reader.h"

// Like profile_open, but freezes time: the copy's last_tick is the moment at which it was read.
bool profile_open_stopped(struct profile *profile, const char *path);

// Turns `later` into the window since `earlier`.
void window_subtract(struct profile *later, const struct profile *earlier);

// The same, and writes it to a new file, with gaps for what a window cannot tell. Without
// `earlier`, the window opens with the process. Returns 0 or an errno.
int window_write(const char *path, struct profile *later, const struct profile *earlier,
                 bool with_timeline);
