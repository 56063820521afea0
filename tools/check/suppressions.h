// --suppressions: findings that someone has decided to live with.
#pragma once

#include "report/findings/findings.h"

struct suppression {
  const char *path, *text; // where it was written, and how
  size_t line;
  const char *rule; // NULL for every rule
  const char *pattern;
  bool matched;
};

typedef LIST(struct suppression) suppression_list;

// Adds a file's entries. On a bad entry, calls fail() with the line's number.
void suppressions_read(struct arena *arena, suppression_list *list, const char *path);

// True if every place of the finding is listed; otherwise `unlisted` is the first that is not.
// Marks each entry that matched a place.
bool suppressions_cover(suppression_list *list, const struct finding *finding,
                        const struct stack **unlisted);
