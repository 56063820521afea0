// Scales the times of a sample of commands up to all of them.
#pragma once

#include "report/model/source.h"

// The time of `skipped` commands, given those of the same row that were timed.
double estimate_skipped_ms(uint64_t skipped, const struct profile_sample *sample, uint64_t timed,
                           uint64_t timed_ns);

// Adds to a device's busy time, and takes from its idle time, what its skipped commands stand for.
void estimate_device(struct source_device *device);

// Shares the idle time that was not seen among the profile's sites.
void estimate_idle_by_site(struct source *source);
