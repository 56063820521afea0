#include "preload/python/presence.h"

#include "preload/dynamic_symbols.h"
#include "preload/route/linker.h"

struct search {
  uint64_t known_loads;
  struct python_presence found;
};

static int look_in(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  search->found.loads = module->dlpi_adds;
  if (module->dlpi_adds == search->known_loads) return 1;
  struct symbols symbols = symbols_of(module);
  const void *function =
      symbols_find(&symbols, "Py_GetVersion") ?: symbols_find(&symbols, "PyPy_GetVersion");
  if (function && !search->found.copies++) search->found.address = function;
  return 0;
}

struct python_presence python_presence(uint64_t known_loads) {
  struct search search = {.known_loads = known_loads};
  linker_each_module(look_in, &search);
  return search.found;
}
