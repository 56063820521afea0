// Relates the processor's ticks, in which calls are timed, to real time.
#pragma once

#include "preload/processor.h"
#include "report/format/profile.h"

// Marks the start of this process.
void clock_start(void);

// Measures the tick again over the whole run so far, and writes the time fields of a header. If
// the counter has jumped, as when a process is restored on another machine, it corrects that.
void clock_stamp(struct profile_header *header);

// Checks a call that seems to have taken long. If the counter jumped during the call, its times are
// replaced with plausible ones.
void clock_check_call(uint64_t *start, uint64_t *ticks);

// Approximate, which is enough for periods. Valid once a profile is open.
uint64_t ticks_in_ms(unsigned milliseconds);
