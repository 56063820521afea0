// One side of a comparison. It is a report as JSON, so that a saved one serves as well as profiles.
#pragma once

#include <jansson.h>

#include "tools/load.h"

struct side {
  const char *path;
  json_t *json;
  bool lost_a_binary; // it was rebuilt or removed before the report was made
};

// `path` is a profile, a directory of them, or a saved JSON report. On anything else, calls fail().
struct side side_load(char *path);
void side_release(struct side *side);

// NAN if the value is null or missing. Calls fail() if it is not a number.
double side_number(const struct side *side, const json_t *object, const char *key);

// A table's rows, or NULL if the report was saved without it.
const json_t *side_rows(const struct side *side, const char *table);

// One of the three summaries, over all processes.
const json_t *side_block(const struct side *side, enum summary_block block);

// "" if the value is not a string.
static inline const char *text_at(const json_t *object, const char *key) {
  return json_string_value(json_object_get(object, key)) ?: "";
}
