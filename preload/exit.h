// What happens when the program exits: the last collection, and the summary.
#pragma once

#include "preload/api.h"

// Call at load. A handler registered this early runs after every destructor, so memory that
// libraries free in their destructors is not taken for a leak.
void exit_watch_process(void);

// After an API's first submission. A handler registered this late runs before the driver's own
// clean-up, which makes it the last safe moment to ask the driver anything.
void exit_watch_commands(const struct api *api);
