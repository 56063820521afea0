// The report as JSON. Needs Jansson, so it is for the command alone.
#pragma once

#include <jansson.h>
#include <stdio.h>

#include "report/model/report.h"

enum { JSON_SCHEMA = 1, JSON_STYLE = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15) };

void json_write(FILE *out, struct report *report);

// The same as one value, to release with json_decref. Rows share their stacks: change none.
json_t *json_of_report(struct report *report);

// Prints any value the way reports are printed, with a line end.
void json_print(FILE *out, const json_t *value);

// New values. NULL and NAN become null, and bytes that are not UTF-8 become \xNN.
json_t *json_of_text(const char *text);
json_t *json_of_count(uint64_t count);
json_t *json_of_measure(double value, enum unit unit);
json_t *json_of_throttle_reasons(uint64_t reasons); // an array of names

// Adds uuid, type, name and the properties to a device's object.
void json_add_device_description(json_t *object, const struct device_description *description);

// The report's top-level keys, for writers that want one of them.
struct json_table;
const char *json_table_name(size_t index); // NULL past the last
const struct json_table *json_table_find(const char *name);

// Calls `visit` with each row, as an object. The first call has `is_heading` set, and its row is
// good only for the keys.
void json_table_visit(const struct json_table *table, struct report *report,
                      void (*visit)(json_t *row, bool is_heading, void *context), void *context);
