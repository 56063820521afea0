// Keeps the program's other threads out of the driver, as cuptiFinalize needs.
#pragma once

#include <stdbool.h>

// False if some are still inside after this long. hand_over_end must follow either way.
bool hand_over_begin(unsigned timeout_ms);
void hand_over_end(void);
