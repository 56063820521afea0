// Reads a module's .eh_frame table.
#pragma once

#include "preload/stack/frame_rules.h"

// `index` is the module's PT_GNU_EH_FRAME segment. All zeros if it has no rule that can be used.
struct frame_rule eh_frame_rule(const uint8_t *index, uintptr_t instruction);
