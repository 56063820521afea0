// `top` on a terminal.
#pragma once

#include "tools/top/recent.h"

enum { TOP_PERIOD_MS = 1000 };

// Returns when the user quits. False, having shown nothing, if the terminal cannot hold a screen.
bool screen_show(struct recent *recent);
