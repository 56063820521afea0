#include "report/symbols/lines.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 64 };

static void add_ranges(struct spans *spans, Dwarf_Die *die) {
  Dwarf_Addr base, start, end;
  for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
    spans_add(spans, start, end, dwarf_dieoffset(die));
}

// libdw's own index needs .debug_aranges, which Clang does not write.
bool lines_open(struct dwarf_lines *lines, Elf *elf) {
  lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
  if (!lines->dwarf) return false;
  Dwarf_Die unit;
  for (Dwarf_CU *at = NULL; !dwarf_get_units(lines->dwarf, at, &at, NULL, NULL, &unit, NULL);)
    add_ranges(&lines->units, &unit);
  spans_sort(&lines->units);
  if (!lines->units.count) lines_close(lines);
  return lines->dwarf;
}

void lines_close(struct dwarf_lines *lines) {
  MAP_FOR_EACH (entry, &lines->functions) spans_clear(entry->value);
  map_clear(&lines->functions);
  spans_clear(&lines->units);
  dwarf_end(lines->dwarf);
  lines->dwarf = NULL;
}

// Functions can be anywhere: in a namespace, or in a lambda's class inside another function.
static void add_functions(struct spans *spans, Dwarf_Die *parent, int nesting) {
  Dwarf_Die die;
  if (nesting > NESTING_LIMIT || dwarf_child(parent, &die)) return;
  do {
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_subprogram) add_ranges(spans, &die);
    if (tag != DW_TAG_inlined_subroutine) add_functions(spans, &die, nesting + 1);
  } while (!dwarf_siblingof(&die, &die));
}

// `unit` becomes the one that holds the function, which with split DWARF is in another file.
static bool find_function(struct dwarf_lines *lines, struct arena *arena, Dwarf_Die *unit,
                          uint64_t address, Dwarf_Die *function) {
  uint64_t key = dwarf_dieoffset(unit);
  uint8_t type;
  Dwarf_Die split;
  if (!dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) &&
      type == DW_UT_skeleton && split.addr)
    *unit = split;
  struct spans *functions = map_get(&lines->functions, key);
  if (!functions) {
    functions = arena_alloc(arena, sizeof *functions);
    if (!map_put(&lines->functions, key, functions)) out_of_memory();
    add_functions(functions, unit, 0);
    spans_sort(functions);
  }
  const struct span *span = spans_find(functions, address);
  return span && dwarf_offdie(dwarf_cu_getdwarf(unit->cu), span->value, function);
}

static bool find_inlined(Dwarf_Die *scope, uint64_t address, Dwarf_Die *inlined, int nesting) {
  Dwarf_Die die;
  if (nesting > NESTING_LIMIT || dwarf_child(scope, &die)) return false;
  do {
    int tag = dwarf_tag(&die);
    if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
      *inlined = die;
      return true;
    }
    if (tag == DW_TAG_lexical_block && find_inlined(&die, address, inlined, nesting + 1))
      return true;
  } while (!dwarf_siblingof(&die, &die));
  return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
  Dwarf_Attribute attribute;
  Dwarf_Word value;
  return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) ? 0 : value;
}

static const char *function_name(Dwarf_Die *die) {
  return text_attribute(die, DW_AT_linkage_name) ?: text_attribute(die, DW_AT_MIPS_linkage_name) ?: text_attribute(die, DW_AT_name);
}

static const char *full_path(struct arena *arena, Dwarf_Die *unit, const char *file) {
  const char *directory = text_attribute(unit, DW_AT_comp_dir);
  if (!file || *file == '/' || !directory || *directory != '/') return file;
  return arena_printf(arena, "%s/%s", directory, file);
}

static const char *call_file(Dwarf_Die *unit, Dwarf_Die *inlined) {
  Dwarf_Files *files;
  if (!dwarf_hasattr(inlined, DW_AT_call_file) || dwarf_getsrcfiles(unit, &files, NULL))
    return NULL;
  return dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL);
}

size_t lines_resolve(struct dwarf_lines *lines, struct arena *arena, uint64_t address,
                     struct position positions[INLINE_LIMIT]) {
  const struct span *span = spans_find(&lines->units, address);
  Dwarf_Die unit, scopes[INLINE_LIMIT];
  if (!span || !dwarf_offdie(lines->dwarf, span->value, &unit)) return 0;
  Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
  int number = 0;
  if (line && !dwarf_lineno(line, &number))
    positions[0] =
        (struct position){NULL, full_path(arena, &unit, dwarf_linesrc(line, NULL, NULL)), number};

  Dwarf_Die holder = unit;
  if (!find_function(lines, arena, &holder, address, &scopes[0])) return 1;
  size_t count = 1;
  Dwarf_Die deeper;
  while (find_inlined(&scopes[count - 1], address, &deeper, 0)) {
    // Past the limit, the outermost functions make way.
    if (count == INLINE_LIMIT) memmove(scopes, scopes + 1, --count * sizeof *scopes);
    scopes[count++] = deeper;
  }
  for (size_t i = 0; i < count; i++) {
    Dwarf_Die *scope = &scopes[count - 1 - i];
    positions[i].function = function_name(scope);
    if (i + 1 == count) break;
    positions[i + 1].file = full_path(arena, &unit, call_file(&unit, scope));
    positions[i + 1].line = number_attribute(scope, DW_AT_call_line);
  }
  return count;
}
