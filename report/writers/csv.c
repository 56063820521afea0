#include "report/writers/csv.h"

#include <stdlib.h>
#include <string.h>

#include "report/support/words.h"

struct sheet {
  FILE *out;
  const char *separator;
  struct arena scratch;
};

// A spreadsheet would run a cell that starts like a formula; an apostrophe keeps it text.
static void put_text(struct sheet *sheet, const char *text) {
  text = printable(&sheet->scratch, text);
  char first = text[strspn(text, " ")];
  const char *quote = strpbrk(text, ",;\"") ? "\"" : "";
  fprintf(sheet->out, "%s%s", quote, first && strchr("=+-@", first) ? "'" : "");
  for (; *text; text++) {
    if (*text == '"') fputc('"', sheet->out);
    fputc(*text, sheet->out);
  }
  fputs(quote, sheet->out);
}

static void print_frame(FILE *out, const json_t *frame) {
  const char *function = json_string_value(json_object_get(frame, "function"));
  const char *file = json_string_value(json_object_get(frame, "file"));
  const char *module = json_string_value(json_object_get(frame, "module"));
  if (function) fprintf(out, "%s ", function);
  if (file)
    fprintf(out, "(%s:%lld)", file, json_integer_value(json_object_get(frame, "line")));
  else
    fprintf(out, "(%s+0x%llx)", module ?: "",
            json_integer_value(json_object_get(frame, "address")));
}

static void print_value(FILE *out, const char *key, const json_t *value);

// As "grid=64x1x1 count=5", without what is unknown.
static void print_members(FILE *out, const json_t *object) {
  const char *key, *separator = "";
  json_t *value;
  json_object_foreach((json_t *)object, key, value) {
    if (json_is_null(value)) continue;
    fprintf(out, "%s%s=", separator, key);
    print_value(out, key, value);
    separator = " ";
  }
}

static bool is_frame(const json_t *value) { return json_object_get(value, "module"); }

static const char *separator_in(const char *key, const json_t *item) {
  if (json_is_object(item)) return is_frame(item) ? " < " : " | ";
  if (!strcmp(key, "grid") || !strcmp(key, "block")) return "x";
  if (!strcmp(key, "compute_capability")) return ".";
  return strcmp(key, "saving_ms") ? " " : " to ";
}

static void print_value(FILE *out, const char *key, const json_t *value) {
  size_t index;
  const json_t *item;
  if (json_is_array(value)) json_array_foreach(value, index, item) {
      if (index) fputs(separator_in(key, item), out);
      print_value(out, key, item);
    }
  else if (json_is_object(value))
    (is_frame(value) ? print_frame : print_members)(out, value);
  else if (json_is_string(value))
    fputs(json_string_value(value), out);
  else
    json_dumpf(value, out, JSON_STYLE);
}

static void put_list(struct sheet *sheet, const char *key, const json_t *list) {
  char *text;
  size_t length;
  FILE *out = allocated(open_memstream(&text, &length));
  print_value(out, key, list);
  if (fclose(out)) out_of_memory();
  put_text(sheet, text);
  free(text);
}

// The summaries' fields have distinct names, so objects within a row are simply flattened.
static void put_cells(struct sheet *sheet, json_t *row, bool is_heading) {
  const char *key;
  json_t *value;
  json_object_foreach(row, key, value) {
    if (json_is_object(value)) {
      put_cells(sheet, value, is_heading);
      continue;
    }
    fputs(sheet->separator, sheet->out);
    sheet->separator = ",";
    if (is_heading)
      fputs(key, sheet->out);
    else if (json_is_string(value))
      put_text(sheet, json_string_value(value));
    else if (json_is_array(value))
      put_list(sheet, key, value);
    else if (!json_is_null(value))
      json_dumpf(value, sheet->out, JSON_STYLE);
  }
}

void csv_write_row(FILE *out, json_t *row, bool is_heading) {
  struct sheet sheet = {.out = out, .separator = ""};
  put_cells(&sheet, row, is_heading);
  fputc('\n', out);
  arena_clear(&sheet.scratch);
}

static void put_row(json_t *row, bool is_heading, void *out) {
  csv_write_row(out, row, is_heading);
}

void csv_write(FILE *out, struct report *report, const struct json_table *table) {
  json_table_visit(table, report, put_row, out);
}
