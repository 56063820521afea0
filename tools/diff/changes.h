// What differs between two reports.
#pragma once

#include <stdio.h>

#include "tools/diff/side.h"

struct change {
  const char *table, *key, *field;
  const char *api; // "" where the table has none
  enum unit unit;
  double old, new; // 0 for a row that is not there; NAN if it was not measured
  double repeats;  // for a time of one launch or step, how many there were; otherwise 0
  double weight;   // its share of the column's sum; for a time, of the wall time
};

typedef LIST(struct change) change_list;

// Largest first. Changes of time that are within the noise are left out.
change_list changes_between(struct arena *arena, const struct side *old, const struct side *new);

// Table by table, at most `limit` lines of each.
void changes_write_text(FILE *out, struct arena *arena, change_list changes, size_t limit);

// A figure, exact enough to tell it from `other`.
const char *figure_words(struct arena *arena, double value, double other, enum unit unit);

// Such as +12.5%, x40 or new.
const char *change_words(struct arena *arena, double old, double new);
