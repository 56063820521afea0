// Whether a cost in time is worth a person's attention.
#pragma once

#include "report/findings/suspects.h"
#include "report/support/numbers.h"

// What costs are held against: the time from a device's first command to its last, which leaves
// out start-up, but at least a tenth of the wall time outside builds. Processes add up.
double working_ms(const struct report *report);

// Thresholds of count are for one process, so that many ranks do not cross them just by adding up.
double per_process(const struct report *report, double amount);

// A call that blocks also waits for the commands before it. This is what remains of such calls'
// time if all the device's work fell inside them; 0 if the device's time is unknown.
double beyond_device_time_ms(const struct report *report, double host_ms);

// False below 1% of the working time. Otherwise a note, or from 5% a warning.
bool judge_cost(const struct report *report, struct suspect *suspect, double cost_ms);

// For a hundred or more calls that each pay a round trip to the device.
bool judge_round_trips(const struct report *report, struct suspect *suspect);

static inline double mean_bytes(const struct finding *finding) {
  return finding->bytes / finding->count;
}
