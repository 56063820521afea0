// Names the operator or the backward node that a native stack is inside.
#pragma once

#include "preload/route/symbols.h"
#include "report/format/profile.h"

// `symbols` are those of libtorch_cpu.so. Later calls do nothing.
void operators_load(const struct symbol_table *symbols);

// Returns the text record of the name, or 0. The return addresses are innermost first.
profile_ref operator_of_frames(void *const *addresses, size_t count);
