// How a table of the report becomes JSON, for the files that define one.
#pragma once

#include "report/writers/json.h"

// The value of each frame, made once however many stacks hold it.
struct frame_values;

#define TEXT(key, text) key, json_of_text(text)
#define COUNT(key, count) key, json_of_count(count)
#define MS(key, ms) key, json_of_measure(ms, UNIT_MS)
#define STACK(stack) "stack", json_of_stack(frames, stack)
#define OBJECT(...) json_of_members((const void *const[]){__VA_ARGS__, NULL})

// Takes keys and new values in turn.
json_t *json_of_members(const void *const *members);
json_t *json_of_stack(struct frame_values *values, const struct stack *stack);

static inline json_t *count_unless(bool unknown, uint64_t count) {
  return unknown ? json_null() : json_of_count(count);
}

enum { JSON_ROW_LIMIT = 2048 };

// Defines the function that makes the object of one row, which it knows as `r`. It is also called
// with a row of zeros, for the keys.
#define ROW(name, type, ...)                                                                       \
  _Static_assert(sizeof(struct type) <= JSON_ROW_LIMIT, "the row of zeros is too small");          \
  static json_t *name(__attribute__((unused)) struct frame_values *frames, const void *row) {      \
    const struct type *r = row;                                                                    \
    return __VA_ARGS__;                                                                            \
  }

enum json_shape {
  ROWS,         // an array
  ONE_ROW,      // an object
  NAMED_ROWS,   // an object that maps each row's first value to the rest of it
  NAMED_VALUES, // an object that maps each row's first value to its second
};

struct json_table {
  const char *name;
  enum json_shape shape;
  size_t offset; // in the report, of the list or the one row
  json_t *(*row_value)(struct frame_values *frames, const void *row);
  bool (*is_null)(const struct report *report); // optional, for ONE_ROW
};

#define TABLE(name, shape, member, ...)                                                            \
  { name, shape, offsetof(struct report, member), .row_value = __VA_ARGS__ }

extern const struct json_table json_verdict, json_steady, json_time, json_threads, json_in_progress,
    json_lines, json_history;
extern const struct json_table json_objects, json_pools, json_pooled, json_steps, json_host_samples,
    json_sampling, json_collectives;
