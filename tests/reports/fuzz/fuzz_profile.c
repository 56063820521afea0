// libFuzzer target: any bytes as a profile, through the reader, the merge and every format.
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/exit_summary.h"
#include "report/model/merge.h"
#include "report/support/words.h"
#include "report/writers/csv.h"
#include "report/writers/text.h"
#include "tools/formats.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool holds, const char *what, const char *output) {
  if (holds) return;
  fprintf(stderr, "%s:\n%s\n", what, output);
  abort();
}

static void check_lines(const char *format, char *output) {
  struct arena arena = {0};
  for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
    require(!strcmp(printable(&arena, line), line), "not printable", line);
    bool is_verdict = line == output; // which is never wrapped
    require(strcmp(format, "text") || is_verdict || text_width(line) <= PAGE_WIDTH, "too wide",
            line);
  }
  arena_clear(&arena);
}

// Through a file, as in the command: a memory stream would not survive a writer's setvbuf.
static char *written(const struct format *format, struct report *report, size_t *length) {
  FILE *out = allocated(fdopen(memfd_create("output", 0), "w+"));
  format->write(out, report);
  *length = ftell(out);
  char *output = allocated(calloc(*length + 1, 1));
  rewind(out);
  require(fread(output, 1, *length, out) == *length, "cannot read back", format->name);
  fclose(out);
  return output;
}

static void write_and_check(const struct format *format, struct report *report) {
  size_t length;
  char *output = written(format, report, &length);
  if (!strcmp(format->name, "json")) {
    json_t *parsed = json_loadb(output, length, JSON_REJECT_DUPLICATES, NULL);
    require(parsed, "not JSON", output);
    json_decref(parsed);
  } else if (!strcmp(format->name, "text") || !strcmp(format->name, "csv")) {
    check_lines(format->name, output);
  }
  free(output);
}

static void write_all(struct report *report) {
  for (const struct format *format = formats; format->name; format++) {
    if (format->why_unavailable && format->why_unavailable(report)) continue;
    size_t table = 0;
    do {
      csv_table_name = json_table_name(table);
      write_and_check(format, report);
    } while (!strcmp(format->name, "csv") && json_table_name(++table));
  }
}

static const char *as_file(const uint8_t *bytes, size_t size) {
  static char path[32];
  static int descriptor;
  if (!*path) {
    descriptor = memfd_create("profile", 0);
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
  }
  require(!ftruncate(descriptor, 0) && pwrite(descriptor, bytes, size, 0) == (ssize_t)size,
          "cannot write", path);
  return path;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  struct profile profile;
  if (!profile_open(&profile, as_file(bytes, size))) return 0;
  struct report *report = report_create(NULL);
  report_add_profile(report, &profile);
  if (profile.header.pid & 1) report_add_profile(report, &profile);
  report_finish(report);
  write_all(report);
  report_destroy(report);
  profile_close(&profile);
  free(exit_summary_format(bytes, size, "path", true));
  return 0;
}
