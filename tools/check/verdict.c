#include "tools/check/verdict.h"

#include <stdarg.h>

#include "report/writers/page.h"

enum { VERDICT_INDENT = 6 };

void verdict_add(struct verdict *verdict, bool passed, const char *format, ...) {
  struct arena *arena = &verdict->report->arena;
  va_list arguments;
  va_start(arguments, format);
  const char *line = arena_vprintf(arena, format, arguments);
  va_end(arguments);
  fprintf(verdict->out, "%-*s", VERDICT_INDENT, passed ? "ok" : "FAIL");
  page_wrap(&(struct page){verdict->out, arena, false}, VERDICT_INDENT, VERDICT_INDENT, line);
  ++*(passed ? &verdict->passed : &verdict->failed);
}
