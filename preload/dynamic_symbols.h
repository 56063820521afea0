// Reads a loaded module's dynamic symbols, without the loader's main lock. A constructor holds
// that, and may be waiting for the calling thread.
#pragma once

#include <link.h>
#include <stddef.h>

struct symbols {
  uintptr_t bias;
  const ElfW(Sym) * table;
  const char *names;
  const struct gnu_hash *hash;
};

// Empty for a module that has no GNU hash table.
struct symbols symbols_of(const struct dl_phdr_info *module);

// The address of the module's own definition, or NULL.
const void *symbols_find(const struct symbols *symbols, const char *name);

size_t symbols_count(const struct symbols *symbols);
