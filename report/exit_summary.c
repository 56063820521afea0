#include "report/exit_summary.h"

#include <stdlib.h>

#include "report/model/merge.h"
#include "report/symbols/loaded.h"
#include "report/writers/text.h"

struct summary_state {
  struct profile profile;
  struct loaded_symbolizer symbols;
  struct report *report;
  FILE *out;
};

static void write_summary(struct summary_state *work, const char *path, bool colour) {
  struct report *report = work->report = report_create(&work->symbols.symbolizer);
  report->is_at_end = true;
  report_add_profile(report, &work->profile);
  report_finish(report);
  text_write_brief(work->out, report, colour);
  if (path)
    fprintf(work->out, "\nFor the full report, with source lines:\n  gputrace report %s\n",
            shell_quoted(&report->arena, path));
  else
    fputs("\nNo profile could be written, so there is no fuller report.\n", work->out);
}

static bool try_summary(struct summary_state *work, const char *path, bool colour) {
  jmp_buf escape;
  if (setjmp(escape)) return false;
  out_of_memory_escape = &escape;
  write_summary(work, path, colour);
  out_of_memory_escape = NULL;
  return !ferror(work->out);
}

char *exit_summary_format(const void *profile, size_t used, const char *path, bool colour) {
  struct summary_state work = {.symbols = loaded_symbolizer_make()};
  if (!profile_open_own(&work.profile, profile, used)) return NULL;
  char *text = NULL, *plain_path = path ? realpath(path, NULL) : NULL;
  size_t length;
  work.out = open_memstream(&text, &length);
  bool written = work.out && try_summary(&work, plain_path ?: path, colour);
  free(plain_path);
  if (work.out && fclose(work.out)) written = false;
  report_destroy(work.report);
  loaded_symbolizer_clear(&work.symbols);
  profile_close(&work.profile);
  if (written) return text;
  free(text);
  return NULL;
}
