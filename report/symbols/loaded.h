// Names addresses of the calling process by its modules' symbols. Needs only glibc.
#pragma once

#include "report/symbols/symbolizer.h"

struct loaded_symbolizer {
  struct symbolizer symbolizer;
  double spent_ms;
  char *program; // the executable's file, mapped when first needed
  size_t program_size;
};

struct loaded_symbolizer loaded_symbolizer_make(void);
void loaded_symbolizer_clear(struct loaded_symbolizer *self);
