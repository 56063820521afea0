// What is lost where the host waits for the device, and the device then waits for the host.
#pragma once

#include "report/findings/suspects.h"

// Maps each wait's or blocking download's site to its loss. Clear it with map_clear.
struct map overlaps_by_site(struct report *report);

// The site as a suspect, with what going on without waiting would gain.
struct suspect suspect_with_overlap(const struct map *overlaps, const struct site_row *site);
