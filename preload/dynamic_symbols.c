#include "preload/dynamic_symbols.h"

#include <stdbool.h>
#include <string.h>

struct gnu_hash {
  uint32_t bucket_count, first_hashed, filter_size, filter_shift;
  ElfW(Addr) filter[]; // then the buckets, then a code for each symbol from first_hashed on
};

static const uint32_t *buckets_of(const struct gnu_hash *hash) {
  return (const void *)(hash->filter + hash->filter_size);
}

// Its lowest bit ends the bucket.
static uint32_t code_of(const struct gnu_hash *hash, uint32_t index) {
  return buckets_of(hash)[hash->bucket_count + index - hash->first_hashed];
}

struct symbols symbols_of(const struct dl_phdr_info *module) {
  struct symbols symbols = {.bias = module->dlpi_addr};
  const ElfW(Dyn) *entry = NULL;
  for (size_t i = 0; i < module->dlpi_phnum; i++)
    if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
  for (; entry && entry->d_tag != DT_NULL; entry++) {
    // The loader relocates these unless they are read-only, as the vDSO's are.
    uintptr_t value = entry->d_un.d_ptr;
    const void *target =
        (const void *)(value < module->dlpi_addr ? module->dlpi_addr + value : value);
    if (entry->d_tag == DT_SYMTAB) symbols.table = target;
    if (entry->d_tag == DT_STRTAB) symbols.names = target;
    if (entry->d_tag == DT_GNU_HASH) symbols.hash = target;
  }
  bool is_whole = symbols.hash && symbols.hash->bucket_count && symbols.table && symbols.names;
  return is_whole ? symbols : (struct symbols){0};
}

const void *symbols_find(const struct symbols *symbols, const char *name) {
  const struct gnu_hash *hash = symbols->hash;
  if (!hash) return NULL;
  uint32_t code = 5381;
  for (const char *letter = name; *letter; letter++) code = code * 33 + *letter;
  for (uint32_t i = buckets_of(hash)[code % hash->bucket_count]; i && i >= hash->first_hashed;
       i++) {
    const ElfW(Sym) *symbol = &symbols->table[i];
    if ((code_of(hash, i) | 1) == (code | 1) && symbol->st_shndx != SHN_UNDEF &&
        !strcmp(symbols->names + symbol->st_name, name))
      return (const void *)(symbols->bias + symbol->st_value);
    if (code_of(hash, i) & 1) break;
  }
  return NULL;
}

size_t symbols_count(const struct symbols *symbols) {
  const struct gnu_hash *hash = symbols->hash;
  uint32_t last = 0;
  for (uint32_t i = 0; hash && i < hash->bucket_count; i++)
    if (buckets_of(hash)[i] > last) last = buckets_of(hash)[i];
  if (!last || last < hash->first_hashed) return 0;
  while (!(code_of(hash, last) & 1)) last++;
  return last + 1;
}
