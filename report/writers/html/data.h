// What the files that make the page's data share.
#pragma once

#include "report/support/map.h"
#include "report/writers/json_rows.h"

struct page_data {
  struct report *report;
  json_t *root;
  uint64_t *run_starts; // unix ns, by run_index
  // Stacks and frames are written once each, and named by their index.
  struct map indexes; // each stack's and frame's index, plus one
  json_t *stacks, *frames;
};

#define STACK_INDEX(data, stack) "stack", stack_index(data, stack)
#define FLAG(key, value) key, json_boolean(value)

json_t *stack_index(struct page_data *data, const struct stack *stack);

static inline json_t *number(double value) { return json_of_measure(value, UNIT_MS); }

static inline void append(json_t *array, json_t *value) {
  if (json_array_append_new(array, value)) out_of_memory();
}

static inline void set(json_t *object, const char *key, json_t *value) {
  if (json_object_set_new(object, key, value)) out_of_memory();
}

// Adds an empty table to the data.
static inline json_t *new_table(struct page_data *data, const char *key) {
  json_t *rows = json_array();
  set(data->root, key, rows);
  return rows;
}

// When a process started, on the page's time axis. The processes of one run share the axis;
// separate runs each start at 0.
static inline double axis_start_ms(const struct page_data *data,
                                   const struct process_row *process) {
  return (double)(process->start_unix_ns - data->run_starts[process->run_index]) / 1e6;
}

json_t *time_parts_of(const double part_ms[TIME_PART_COUNT]);

void add_time_data(struct page_data *data);
void add_activity_data(struct page_data *data);
void add_memory_data(struct page_data *data);
