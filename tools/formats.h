// The formats of `gputrace report`. To add one, write its writer and give it a row in formats.c.
#pragma once

#include <stdio.h>

#include "report/model/report.h"

struct format {
  const char *name;                                // NULL ends the table
  void (*write)(FILE *out, struct report *report); // errors of `out` are checked afterwards
  // Optional. Why this report cannot be written so, or NULL. Asked before the output is opened.
  const char *(*why_unavailable)(const struct report *report);
};

extern const struct format formats[];

// The table that the csv format writes.
extern const char *csv_table_name;
