// Decodes the table that maps a code object's instructions to lines.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct line_table {
  const uint8_t *bytes;
  size_t size;
  int32_t first_line;
  bool has_columns;
};

struct table_answer {
  uint32_t line;     // 0 if the instruction has none
  size_t bytes_read; // the answer depends on no later bytes of the table
};

struct table_answer line_table_find(struct line_table table, size_t instruction);
