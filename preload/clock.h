// Relates the processor's ticks, in which calls are timed, to real time.
#pragma once

#include "preload/processor.h"
#include "report/format/profile.h"

// Marks the start of this process.
void clock_start(void);

// Measures the tick again over the whole run so far, and writes the time fields of a header. If
// the counter has jumped, as when a process is restored on another machine, it corrects that.
void clock_stamp(struct profile_header *header);

// For a call that took long, or seemed to: one that spans a jump of the counter is given a time
// that can be true.
void clock_check_call(uint64_t *start, uint64_t *ticks);

// Rough, for periods. Good once a profile is open.
uint64_t ticks_in_ms(unsigned milliseconds);
