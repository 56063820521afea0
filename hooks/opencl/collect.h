// Reads the times of finished commands from their events, and releases the events.
#pragma once

#include "hooks/common/pending.h"

// A flag of struct pending: the event tells of the command's end, but not of its times.
enum { EVENT_WITHOUT_TIMES = 1 };

// The timers are events, to each of which we hold one reference.
extern const struct pending_source opencl_events;

size_t opencl_collect_at_exit(void);
