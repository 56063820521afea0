#include "report/writers/page.h"

#include <math.h>
#include <string.h>

enum { COLUMN_GAP = 2, COLUMN_MOST = 28, LAST_COLUMN_LEAST = 8 };

struct cell {
  const char *text; // NULL for a stack
  const struct stack *stack;
};

void page_put(const struct page *page, enum style style, const char *text) {
  static const char *const codes[] = {[STYLE_BOLD] = "1",
                                      [STYLE_DIM] = "2",
                                      [STYLE_RED] = "1;31",
                                      [STYLE_YELLOW] = "1;33",
                                      [STYLE_CYAN] = "36"};
  text = printable(page->arena, text);
  if (page->colour && style != STYLE_PLAIN)
    fprintf(page->out, "\033[%sm%s\033[0m", codes[style], text);
  else
    fputs(text, page->out);
}

void page_heading(const struct page *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_vprintf(page->arena, format, arguments);
  va_end(arguments);
  fputc('\n', page->out);
  page_put(page, STYLE_BOLD, shortened(page->arena, text, PAGE_WIDTH));
  fputc('\n', page->out);
}

void page_wrap(const struct page *page, size_t column, size_t indent, const char *text) {
  text = printable(page->arena, text);
  for (;; column = indent) {
    size_t length = text_fitting(text, column < PAGE_WIDTH ? PAGE_WIDTH - column : 0);
    const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
    if (space) length = space - text;
    fprintf(page->out, "%.*s\n", (int)length, text);
    text += length + strspn(text + length, " ");
    if (!*text) return;
    fprintf(page->out, "%*s", (int)indent, "");
  }
}

void page_paragraph(const struct page *page, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = arena_vprintf(page->arena, format, arguments);
  va_end(arguments);
  fprintf(page->out, "%*s", PAGE_INDENT, "");
  page_wrap(page, PAGE_INDENT, 2 * PAGE_INDENT, text);
}

static void add_cell(struct table *table, struct cell cell) {
  struct arena *arena = table->page->arena;
  LIST_ADD(arena, table->cells, arena_copy(arena, &cell, sizeof cell));
}

void table_text(struct table *table, const char *text) {
  add_cell(table, (struct cell){.text = printable(table->page->arena, text)});
}

void table_words(struct table *table, struct words words) { table_text(table, words.text); }

void table_estimate(struct table *table, struct words words, bool estimated) {
  table_text(table, arena_printf(table->page->arena, "%s%s",
                                 estimated && strcmp(words.text, "-") ? "about " : "", words.text));
}

void table_stack(struct table *table, const struct stack *stack) {
  add_cell(table, (struct cell){.stack = stack});
}

static const char *heading_of(const struct table *table, size_t column) {
  return table->headings[column] + (*table->headings[column] == '<');
}

// The end of a long qualified name says most, but a short method's name says little alone.
static const char *last_names(const char *function, size_t columns) {
  enum { LEAST_LENGTH = 12 };
  while (text_width(function) > columns) {
    const char *colons = strstr(function, "::");
    if (!colons || colons > strchrnul(function, '<') || strlen(colons + 2) < LEAST_LENGTH) break;
    function = colons + 2;
  }
  return function;
}

// The line, and after ">" the function inside it that makes the call.
static const char *line_and_callee(struct arena *arena, const struct stack *stack, size_t width) {
  enum { ARROW = 3, CALLEE_LEAST = 8 };
  const struct frame *lead = stack->frames[stack->row_lead];
  const char *callee = stack->library_function;
  if (!callee && stack->row_lead == stack->lead) return frame_words(arena, lead, width, false);
  callee = printable(arena, callee ?: stack_lead(stack)->function ?: "?");
  // Room goes first to the file and line, then to the callee, and then to the line's own function.
  struct frame bare = *lead;
  bare.function = NULL;
  size_t place_width = text_width(frame_words(arena, &bare, width, false));
  if (place_width + ARROW + CALLEE_LEAST > width) return frame_words(arena, lead, width, false);
  size_t room = width - place_width - ARROW;
  callee = shortened(arena, last_names(callee, room), room);
  return arena_printf(arena, "%s > %s",
                      frame_words(arena, lead, width - ARROW - text_width(callee), false), callee);
}

// Programs allocate through helpers, so it is often a caller that tells two rows apart.
static const char *chain_words(struct arena *arena, const struct stack *stack, size_t width) {
  if (!stack_lead(stack)) return frame_words(arena, NULL, width, false);
  const char *chain = line_and_callee(arena, stack, width);
  if (stack->library_function || stack->row_lead != stack->lead) return chain;
  for (size_t i = stack->lead; (i = stack_next_shown(stack, i)) < stack->depth;) {
    const struct frame *frame = stack->frames[i];
    // In a binary without symbols, addresses are all that tells callers apart.
    bool by_place = frame->file || (!frame->function && !stack_lead(stack)->function);
    const char *caller = by_place ? frame_words(arena, frame, PAGE_WIDTH, false) : frame->function;
    if (!caller) continue;
    const char *longer = arena_printf(arena, "%s < %s", chain, printable(arena, caller));
    if (text_width(longer) > width) break;
    chain = longer;
  }
  return chain;
}

static const char *cell_text(const struct table *table, const struct cell *cell, size_t width) {
  struct arena *arena = table->page->arena;
  return cell->text ? shortened(arena, cell->text, width) : chain_words(arena, cell->stack, width);
}

static void measure(const struct table *table, size_t columns, size_t *widths) {
  size_t used = PAGE_INDENT;
  for (size_t column = 0; column < columns; column++) {
    size_t room = used + LAST_COLUMN_LEAST < PAGE_WIDTH ? PAGE_WIDTH - used : LAST_COLUMN_LEAST;
    if (column + 1 < columns) room = COLUMN_MOST;
    widths[column] = strlen(heading_of(table, column));
    for (size_t i = column; i < table->cells.count; i += columns) {
      size_t width = text_width(cell_text(table, table->cells.rows[i], room));
      if (width > widths[column]) widths[column] = width;
    }
    used += widths[column] + COLUMN_GAP;
  }
}

// `cells` is NULL for the headings.
static void print_row(const struct table *table, size_t columns, const size_t *widths,
                      struct cell *const *cells) {
  size_t blanks = PAGE_INDENT, used = PAGE_INDENT;
  for (size_t column = 0; column < columns; used += widths[column++] + COLUMN_GAP) {
    if (used + widths[column] > PAGE_WIDTH) break;
    const char *text =
        cells ? cell_text(table, cells[column], widths[column]) : heading_of(table, column);
    size_t width = text_width(text), spare = widths[column] > width ? widths[column] - width : 0;
    bool at_left = *table->headings[column] == '<';
    blanks += at_left ? 0 : spare;
    if (*text) {
      fprintf(table->page->out, "%*s", (int)blanks, "");
      page_put(table->page, cells ? STYLE_PLAIN : STYLE_DIM, text);
      blanks = 0;
    }
    blanks += (at_left ? spare : 0) + COLUMN_GAP;
  }
  fputc('\n', table->page->out);
}

void table_print(const struct table *table, size_t omitted) {
  size_t columns = 1, widths[TABLE_COLUMNS];
  while (columns < TABLE_COLUMNS && table->headings[columns]) columns++;
  measure(table, columns, widths);
  if (*heading_of(table, 0)) print_row(table, columns, widths, NULL);
  for (size_t i = 0; i + columns <= table->cells.count; i += columns)
    print_row(table, columns, widths, &table->cells.rows[i]);
  if (omitted) page_paragraph(table->page, "and %s more", count_words((double)omitted).text);
}

struct words measure_words(double value, enum unit unit) {
  struct words words = count_words(value);
  if (isnan(value)) return words;
  switch (unit) {
  case UNIT_BYTES: return bytes_words(value);
  case UNIT_MS: return time_words(value);
  case UNIT_PERCENT: return percent_words(value);
  case UNIT_RATIO: snprintf(words.text, sizeof words.text, "%.3f", value); break;
  case UNIT_GB_S:
    snprintf(words.text, sizeof words.text, value < 999.5 ? "%.3g GB/s" : "%.0f GB/s", value);
    break;
  case UNIT_PER_SECOND:
    if (value < 100) snprintf(words.text, sizeof words.text, "%.3g", value);
    memcpy(words.text + strlen(words.text), "/s", sizeof "/s");
    break;
  case UNIT_COUNT: break;
  }
  return words;
}

static const char *place_words(struct arena *arena, const struct frame *frame,
                               bool with_directory) {
  if (frame->file) {
    const char *file = with_directory ? frame->file : base_name(frame->file);
    return frame->line ? arena_printf(arena, "%s:%u", file, frame->line) : file;
  }
  if (frame->is_script) return "script";
  if (!frame->module) return arena_printf(arena, "0x%jx", (uintmax_t)frame->address);
  return arena_printf(arena, "%s+0x%jx", base_name(frame->module), (uintmax_t)frame->address);
}

const char *frame_words(struct arena *arena, const struct frame *frame, size_t columns,
                        bool with_directory) {
  enum { FUNCTION_LEAST = 12, BRACKETS = 3 };
  if (!frame) return shortened(arena, "(no stack)", columns);
  const char *place = printable(arena, place_words(arena, frame, with_directory));
  const char *function = frame->function ? printable(arena, frame->function) : "";
  size_t needed = text_width(place) + BRACKETS;
  bool fits = needed + text_width(function) <= columns;
  if (with_directory && !fits) return frame_words(arena, frame, columns, false);
  if (!*function || (!fits && needed + FUNCTION_LEAST > columns))
    return shortened(arena, place, columns);
  return arena_printf(arena, "%s (%s)", shortened(arena, function, columns - needed), place);
}

const char *stack_words(struct arena *arena, const struct stack *stack) {
  enum { COLUMNS = 60 };
  const char *lead = frame_words(arena, stack_lead(stack), COLUMNS, false);
  if (!stack_lead(stack)) return lead;
  size_t next = stack_next_shown(stack, stack->lead);
  if (next == stack->depth) return lead;
  return arena_printf(arena, "%s < %s", lead,
                      frame_words(arena, stack->frames[next], COLUMNS, false));
}
