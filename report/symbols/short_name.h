// Shortens a demangled C++ name to the words that say what it does.
#pragma once

#include <stdbool.h>

#include "report/support/arena.h"

// Drops the result, namespaces and parameters. Of template arguments that are too long it keeps the
// names of functions and classes and, `in_detail`, numbers and plain types too.
const char *short_name(struct arena *arena, const char *name, bool in_detail);
