#include "preload/python/presence.h"

#include "preload/route/linker.h"
#include "preload/route/symbols.h"

struct search {
  uint64_t known_loads;
  struct python_presence found;
};

static const ElfW(Sym) * find(const struct symbol_table *symbols, const char *name) {
  struct symbol_name wanted = symbol_name_of(name, NULL);
  return symbol_table_find(symbols, &wanted);
}

static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  search->found.loads = module->dlpi_adds;
  if (module->dlpi_adds == search->known_loads) return 1;
  struct symbol_table symbols = symbol_table_of(module);
  const ElfW(Sym) *symbol = find(&symbols, "Py_GetVersion") ?: find(&symbols, "PyPy_GetVersion");
  if (symbol && !search->found.copies++)
    search->found.address = symbol_table_address(&symbols, symbol);
  return 0;
}

struct python_presence python_presence(uint64_t known_loads) {
  struct search search = {.known_loads = known_loads};
  linker_each_module(search_module, &search);
  return search.found;
}
