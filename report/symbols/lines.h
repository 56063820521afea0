// Source positions from one binary's DWARF, inlined functions included.
#pragma once

#include <elfutils/libdw.h>

#include "report/support/map.h"
#include "report/symbols/spans.h"
#include "report/symbols/symbolizer.h"

struct dwarf_lines {
  Dwarf *dwarf;
  struct spans units;
  struct map functions; // of each unit that has been asked about
};

// False if the file has no DWARF.
bool lines_open(struct dwarf_lines *lines, Elf *elf);
void lines_close(struct dwarf_lines *lines);

// Like symbolizer.resolve, for the address of an instruction. Paths are put together in `arena`.
size_t lines_resolve(struct dwarf_lines *lines, struct arena *arena, uint64_t address,
                     struct position positions[INLINE_LIMIT]);
