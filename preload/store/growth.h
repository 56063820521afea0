// Extends a mapped profile ahead of need, on another thread, so that no call waits for the disk.
#pragma once

#include "preload/store/file.h"

// Begins to prepare the next segment, unless that has been asked for already.
void growth_request(struct profile_file *file, size_t offset, size_t size);

// Waits a short while for the segment to be ready, or to have failed.
void growth_await(void);

// Hands the segment over, and allows the next request. False if it failed, or is still not ready.
bool growth_take(struct segment *segment);

// In a forked child.
void growth_abandon(void);
