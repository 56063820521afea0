// Lays out text for a person: headings, wrapped paragraphs and aligned tables, within 100 columns.
// Everything given to it is made printable.
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "report/model/stack.h"
#include "report/model/summary.h"
#include "report/support/arena.h"
#include "report/support/words.h"

enum { PAGE_WIDTH = 100, PAGE_INDENT = 2 };

struct page {
  FILE *out;
  struct arena *arena;
  bool colour;
};

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_CYAN };

// No line end.
void page_put(const struct page *page, enum style style, const char *text);

// After an empty line.
void page_heading(const struct page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

// Continues a line on which `column` columns are used; further lines start at `indent`.
void page_wrap(const struct page *page, size_t column, size_t indent, const char *text);

// An indented paragraph.
void page_paragraph(const struct page *page, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

enum { TABLE_COLUMNS = 12 };

// Set `page` and `headings`, add cells row by row, and print. A heading that starts with '<' makes
// its column start at the left. The last column takes the room that is left.
struct table {
  const struct page *page;
  const char *headings[TABLE_COLUMNS];
  LIST(struct cell) cells;
};

void table_text(struct table *table, const char *text);
void table_words(struct table *table, struct words words);
void table_estimate(struct table *table, struct words words, bool estimated); // "about" if it is
void table_stack(struct table *table,
                 const struct stack *stack); // its lead frame, and callers that fit

// `omitted` is how many rows were left out.
void table_print(const struct table *table, size_t omitted);

struct words measure_words(double value, enum unit unit);

// "function (file.c:12)" or "function (libfoo.so+0x1a2b)" in at most so many columns. `frame` may
// be NULL. The file keeps its directory if `with_directory` is set and there is room.
const char *frame_words(struct arena *arena, const struct frame *frame, size_t columns,
                        bool with_directory);

// The lead frame and its caller, as "helper (a.c:12) < main (a.c:40)".
const char *stack_words(struct arena *arena, const struct stack *stack);
