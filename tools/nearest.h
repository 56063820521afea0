// Looks a typed name up among those offered, and keeps the nearest for "did you mean".
#pragma once

#include <stdbool.h>

#include "report/support/arena.h"

struct nearest {
  const char *typed;
  const char *best; // NULL at first
  unsigned distance;
};

// True if `name` is the typed name, in any letter case and with - for _.
bool nearest_offer(struct nearest *nearest, const char *name);

// "; did you mean NAME?", or "" if no name that was offered is near enough to have been meant.
const char *nearest_guess(struct arena *arena, const struct nearest *nearest);

// The same test as nearest_offer's, for a single name.
bool is_typed_as(const char *name, const char *typed);

// A copy of `length` bytes, without the blanks around them.
char *trimmed(struct arena *arena, const char *text, size_t length);
