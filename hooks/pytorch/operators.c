// Every operator is entered through the exported at::_ops::NAME::call, and every backward node
// through NAME::apply. Finding those in a stack costs nothing until the stack is first stored.
#include "hooks/pytorch/operators.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "preload/record/gaps.h"
#include "preload/store/store.h"

struct operator_entry {
  uintptr_t start;
  const char *name; // points into the mangled name
  uint32_t size;
  uint16_t name_length;
  bool is_node;
};

static struct operator_table {
  size_t count;
  struct operator_entry entries[];
} * _Atomic table;

// True if `symbol` is `before`, one name, and then `after`.
static bool parse(const char *symbol, const char *before, const char *after,
                  struct operator_entry *entry) {
  if (strncmp(symbol, before, strlen(before))) return false;
  char *name;
  size_t length = strtoul(symbol + strlen(before), &name, 10);
  if (!length || strnlen(name, length) < length) return false;
  entry->name = name;
  entry->name_length = length;
  return !strncmp(name + length, after, strlen(after));
}

static bool is_entry(const char *symbol, struct operator_entry *entry) {
  entry->is_node = !parse(symbol, "_ZN2at4_ops", "4callE", entry);
  return !entry->is_node || parse(symbol, "_ZN5torch8autograd9generated", "5applyE", entry) ||
         parse(symbol, "_ZN5torch8autograd", "5applyE", entry);
}

static int by_start(const void *first, const void *second) {
  const struct operator_entry *a = first, *b = second;
  return (a->start > b->start) - (a->start < b->start);
}

// Only a hash table tells how many symbols there are. In GNU's, the last symbol ends the chain that
// starts latest.
static size_t count_symbols(const struct symbol_table *symbols) {
  const uint32_t *hash = symbols->gnu_hash;
  if (!hash) return symbols->old_hash ? symbols->old_hash[1] : 0;
  uint32_t bucket_count = hash[0], first_hashed = hash[1], filter_words = hash[2], last = 0;
  const uint32_t *buckets = (const void *)((const ElfW(Addr) *)(hash + 4) + filter_words);
  for (uint32_t i = 0; i < bucket_count; i++) last = MAX(last, buckets[i]);
  if (!last) return 0;
  while (!(buckets[bucket_count + last - first_hashed] & 1)) last++;
  return last + 1;
}

void operators_load(const struct symbol_table *symbols) {
  if (table) return;
  size_t count = count_symbols(symbols);
  struct operator_table *made = malloc(sizeof *made + count * sizeof *made->entries);
  if (!made) return gap_out_of_memory();
  made->count = 0;
  for (const ElfW(Sym) *symbol = symbols->table; symbol < symbols->table + count; symbol++) {
    struct operator_entry entry = {.start = symbols->bias + symbol->st_value,
                                   .size = symbol->st_size};
    if (symbol->st_shndx != SHN_UNDEF && is_entry(symbols->names + symbol->st_name, &entry))
      made->entries[made->count++] = entry;
  }
  qsort(made->entries, made->count, sizeof *made->entries, by_start);
  struct operator_table *none = NULL;
  if (!atomic_compare_exchange_strong(&table, &none, made)) free(made);
}

static int compare_with_entry(const void *return_address, const void *element) {
  const struct operator_entry *entry = element;
  uintptr_t call = (uintptr_t)return_address - 1;
  return call < entry->start ? -1 : call - entry->start >= entry->size;
}

static bool cut_ending(char *name, const char *ending) {
  size_t length = strlen(name), cut = strlen(ending);
  if (length <= cut || strcmp(name + length - cut, ending)) return false;
  name[length - cut] = 0;
  return true;
}

// The C++ name of add_.Tensor is add__Tensor. Most overload names start with a capital; the rest
// are listed here.
static void cut_overload(char *name) {
  static const char *const overloads[] = {
      "_out",   "_grad_input", "_memory_format", "_dtype_layout", "_dtype", "_device",
      "_other", "_generator",  "_tensor_lr",     "_correction",   "_dim",   "_dims",
      "_int",   "_vec",        "_input",         "_self",         "_src",   "_value",
      "_start", "_start_step", "_low",           "_stable",       "_from",  "_intlist",
  };
  char *capital = name;
  while (*capital && !(*capital == '_' && isupper((unsigned char)capital[1]))) capital++;
  *capital = 0;
  for (size_t i = 0; i < sizeof overloads / sizeof *overloads; i++) cut_ending(name, overloads[i]);
}

// The outermost operator is the one that the program called. Operators called by a backward node
// are attributed to the node.
profile_ref operator_of_frames(void *const *addresses, size_t count) {
  const struct operator_table *known = table;
  const struct operator_entry *found = NULL;
  for (size_t i = 0; known && i < count && !(found && found->is_node); i++)
    found = bsearch(addresses[i], known->entries, known->count, sizeof *found, compare_with_entry)
                ?: found;
  if (!found) return 0;
  char name[128];
  snprintf(name, sizeof name, "%s%.*s", found->is_node ? "" : "aten::", found->name_length,
           found->name);
  if (!found->is_node) cut_overload(name);
  return store_text(name);
}
