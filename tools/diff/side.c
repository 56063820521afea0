#include "tools/diff/side.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "report/model/merge.h"
#include "report/writers/json.h"
#include "tools/verb.h"

#define HOW_TO_SAVE "`gputrace report --format json -o FILE` saves one"

// The file may be a pipe, so its first byte has to tell. NULL if it is not a saved report.
static FILE *open_if_saved_report(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file) fail("cannot read %s: %s", path, strerror(errno));
  int first = getc(file);
  if (first == PROFILE_MAGIC[0] || ferror(file)) {
    fclose(file);
    return NULL;
  }
  if (first == EOF) fail("%s is empty", path);
  if (first == 0xff || first == 0xfe) fail("%s looks like UTF-16; save it as UTF-8", path);
  bool has_byte_order_mark = first == 0xef && getc(file) == 0xbb && getc(file) == 0xbf;
  if (!has_byte_order_mark) ungetc(first, file);
  return file;
}

static void require_ours(const struct side *side) {
  const json_t *schema = json_object_get(side->json, "schema");
  if (json_number_value(schema) > JSON_SCHEMA)
    fail("%s has schema %g, and this gputrace reads only up to %d", side->path,
         json_number_value(schema), JSON_SCHEMA);
  if (json_number_value(schema) < 1)
    fail("%s is not a gputrace report: it has no \"schema\" number; " HOW_TO_SAVE, side->path);
  for (enum summary_block block = 0; block < BLOCK_COUNT; block++)
    if (!json_is_object(side_block(side, block)))
      fail("%s is not a gputrace report: it has no total.%s; " HOW_TO_SAVE, side->path,
           summary_blocks[block].key);
}

static struct side with_binaries_checked(struct side side) {
  size_t i;
  const json_t *gap;
  json_array_foreach(side_rows(&side, "gaps"), i, gap) {
    const char *code = text_at(gap, "code");
    if (side.lost_a_binary || (strcmp(code, "binary_changed") && strcmp(code, "binary_missing")))
      continue;
    side.lost_a_binary = true;
    notice("%s: %s, and its rows are matched by their sizes; a JSON report saved before a rebuild "
           "keeps its lines",
           side.path, text_at(gap, "why"));
  }
  return side;
}

struct side side_load(char *path) {
  struct side side = {.path = path};
  FILE *file = open_if_saved_report(path);
  if (!file) {
    struct report *report = report_load(&path, 1);
    side.json = json_of_report(report);
    report_destroy(report);
    return with_binaries_checked(side);
  }
  json_error_t error;
  side.json = json_loadf(file, JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
  fclose(file);
  if (!side.json)
    fail("%s is neither a profile nor a JSON report: line %d: %s", path, error.line, error.text);
  require_ours(&side);
  return with_binaries_checked(side);
}

void side_release(struct side *side) { json_decref(side->json); }

double side_number(const struct side *side, const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  if (!value || json_is_null(value)) return NAN;
  if (!json_is_number(value) || json_number_value(value) < 0)
    fail("%s: \"%s\" must be a number of at least 0, without quotes or unit", side->path, key);
  return json_number_value(value);
}

const json_t *side_rows(const struct side *side, const char *table) {
  const json_t *rows = json_object_get(side->json, table);
  if (rows && !json_is_array(rows)) fail("%s: \"%s\" must be a list of rows", side->path, table);
  return rows;
}

const json_t *side_block(const struct side *side, enum summary_block block) {
  return json_object_get(json_object_get(side->json, "total"), summary_blocks[block].key);
}
