// Reads a loaded module's dynamic symbols in place. Unlike dlsym, this takes no lock and leaves
// dlerror alone. The module must stay loaded meanwhile, as it does in linker_each_module.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct symbol_table {
  uintptr_t bias;
  const ElfW(Dyn) * dynamic;
  const ElfW(Sym) * table;
  const char *names, *soname;
  const uint32_t *gnu_hash, *old_hash;
  const ElfW(Versym) * versions;
  const ElfW(Verdef) * version_definitions;
};

struct symbol_name {
  const char *name, *version; // a NULL version means the default one
  uint32_t hash;
};

struct symbol_table symbol_table_of(const struct dl_phdr_info *module);
struct symbol_table symbol_table_of_map(const struct link_map *module);

struct symbol_name symbol_name_of(const char *name, const char *version);

// The module's own definition, or NULL.
const ElfW(Sym) *
    symbol_table_find(const struct symbol_table *symbols, const struct symbol_name *wanted);

// NULL for a symbol whose address only the loader can tell, such as an indirect function.
void *symbol_table_address(const struct symbol_table *symbols, const ElfW(Sym) * symbol);
