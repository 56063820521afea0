// Shortens a demangled C++ name to the words that say what it does.
#pragma once

#include <stdbool.h>

#include "report/support/arena.h"

// Drops the return type, namespaces and parameters. From template arguments that are too long it
// keeps the names of functions and classes and, with `in_detail`, also numbers and plain types.
const char *short_name(struct arena *arena, const char *name, bool in_detail);
