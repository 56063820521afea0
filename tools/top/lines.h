// What `top` shows, as lines of printable text for a screen or a pipe.
#pragma once

#include "tools/top/recent.h"

enum line_style { LINE_PLAIN, LINE_HEADING, LINE_PROCESS, LINE_ALARM };

struct line {
  enum line_style style;
  const char *text;
};

struct lines {
  struct arena arena; // for the caller to clear
  LIST(struct line) list;
};

// A heading, a job's verdict, and then each process with as much of its hottest kernels, its
// verdict and its threads as fits in `rows`. Processes are never left out.
void lines_compose(struct lines *lines, const struct recent *recent, size_t columns, size_t rows);
