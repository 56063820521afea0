#include "preload/route/symbols.h"

#include <limits.h>
#include <stddef.h>
#include <string.h>

enum { HIDDEN_VERSION = 0x8000 };

static struct symbol_table read_dynamic(uintptr_t bias, const ElfW(Dyn) * dynamic) {
  struct symbol_table symbols = {.bias = bias, .dynamic = dynamic};
  const ElfW(Dyn) *soname = NULL;
  for (const ElfW(Dyn) *entry = dynamic; entry && entry->d_tag != DT_NULL; entry++) {
    // The loader relocates only some of these, and none where they are read-only.
    uintptr_t value = entry->d_un.d_ptr;
    const void *target = (const void *)(value < bias ? bias + value : value);
    switch (entry->d_tag) {
    case DT_SYMTAB: symbols.table = target; break;
    case DT_STRTAB: symbols.names = target; break;
    case DT_GNU_HASH: symbols.gnu_hash = target; break;
    case DT_HASH: symbols.old_hash = target; break;
    case DT_VERSYM: symbols.versions = target; break;
    case DT_VERDEF: symbols.version_definitions = target; break;
    case DT_SONAME: soname = entry; break;
    default: break;
    }
  }
  if (soname && symbols.names) symbols.soname = symbols.names + soname->d_un.d_val;
  return symbols;
}

struct symbol_table symbol_table_of(const struct dl_phdr_info *module) {
  for (size_t i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
      return read_dynamic(module->dlpi_addr,
                          (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr));
  return (struct symbol_table){0};
}

struct symbol_table symbol_table_of_map(const struct link_map *module) {
  return read_dynamic(module->l_addr, module->l_ld);
}

struct symbol_name symbol_name_of(const char *name, const char *version) {
  uint32_t hash = 5381;
  for (const char *letter = name; *letter; letter++) hash = hash * 33 + (unsigned char)*letter;
  return (struct symbol_name){name, version, hash};
}

// Decides as dlsym and dlvsym do. A module with no versions at all matches any version.
static bool has_version(const struct symbol_table *symbols, uint32_t index, const char *version) {
  if (!symbols->versions) return true;
  if (!version) return !(symbols->versions[index] & HIDDEN_VERSION);
  const ElfW(Verdef) *each = symbols->version_definitions;
  while (each && each->vd_ndx != (symbols->versions[index] & ~HIDDEN_VERSION))
    each = each->vd_next ? (const void *)((const char *)each + each->vd_next) : NULL;
  if (!each || each->vd_flags & VER_FLG_BASE) return false;
  const ElfW(Verdaux) *name = (const void *)((const char *)each + each->vd_aux);
  return !strcmp(symbols->names + name->vda_name, version);
}

static bool matches(const struct symbol_table *symbols, uint32_t index,
                    const struct symbol_name *wanted) {
  const ElfW(Sym) *symbol = &symbols->table[index];
  return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
         !strcmp(symbols->names + symbol->st_name, wanted->name) &&
         has_version(symbols, index, wanted->version);
}

static uint32_t find_by_gnu_hash(const struct symbol_table *symbols,
                                 const struct symbol_name *wanted) {
  const struct {
    uint32_t bucket_count, first_hashed, filter_size, filter_shift;
    ElfW(Addr) filter[]; // then the buckets, then a hash for each symbol from first_hashed on
  } *table = (const void *)symbols->gnu_hash;
  enum { BITS = sizeof *table->filter * CHAR_BIT };
  uint32_t hash = wanted->hash;
  if (!table->bucket_count ||
      !(table->filter[hash / BITS & (table->filter_size - 1)] >> hash % BITS & 1))
    return 0;
  const uint32_t *buckets = (const void *)(table->filter + table->filter_size);
  const uint32_t *hashes = buckets + table->bucket_count;
  for (uint32_t i = buckets[hash % table->bucket_count]; i && i >= table->first_hashed; i++) {
    uint32_t listed = hashes[i - table->first_hashed]; // its lowest bit ends the bucket
    if ((listed | 1) == (hash | 1) && matches(symbols, i, wanted)) return i;
    if (listed & 1) break;
  }
  return 0;
}

static uint32_t find_by_old_hash(const struct symbol_table *symbols,
                                 const struct symbol_name *wanted) {
  uint32_t hash = 0, bucket_count = symbols->old_hash[0];
  for (const char *letter = wanted->name; *letter; letter++) {
    hash = (hash << 4) + (unsigned char)*letter;
    hash = (hash ^ (hash & 0xf0000000) >> 24) & 0x0fffffff;
  }
  const uint32_t *buckets = symbols->old_hash + 2, *chains = buckets + bucket_count;
  uint32_t i = bucket_count ? buckets[hash % bucket_count] : 0;
  while (i && !matches(symbols, i, wanted)) i = chains[i];
  return i;
}

const ElfW(Sym) *
    symbol_table_find(const struct symbol_table *symbols, const struct symbol_name *wanted) {
  if (!symbols->table || !symbols->names) return NULL;
  uint32_t index = symbols->gnu_hash   ? find_by_gnu_hash(symbols, wanted)
                   : symbols->old_hash ? find_by_old_hash(symbols, wanted)
                                       : 0;
  return index ? &symbols->table[index] : NULL;
}

void *symbol_table_address(const struct symbol_table *symbols, const ElfW(Sym) * symbol) {
  int type = ELF64_ST_TYPE(symbol->st_info);
  bool is_plain = (type == STT_FUNC || type == STT_OBJECT || type == STT_NOTYPE) &&
                  symbol->st_shndx != SHN_ABS && ELF64_ST_BIND(symbol->st_info) != STB_GNU_UNIQUE;
  return is_plain ? (void *)(symbols->bias + symbol->st_value) : NULL;
}
