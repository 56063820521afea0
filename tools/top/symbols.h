// A symbolizer that outlives reports, so that `top` reads each binary once and not every second.
#pragma once

#include "report/symbols/symbolizer.h"

struct symbolizer *cached_symbolizer_create(void);
void cached_symbolizer_destroy(struct symbolizer *symbolizer); // may be NULL
