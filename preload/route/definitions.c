#include "preload/route/definitions.h"

#include <string.h>

#include "preload/route/linker.h"

extern const ElfW(Dyn) our_dynamic[] __asm__("_DYNAMIC") __attribute__((visibility("hidden")));

static bool has_file_name(const struct link_map *module, const char *needed) {
  const char *slash = strrchr(module->l_name, '/');
  return !strcmp(slash && !strchr(needed, '/') ? slash + 1 : module->l_name, needed);
}

static bool has_soname(const struct link_map *module, const char *needed) {
  const char *soname = symbol_table_of_map(module).soname;
  return soname && !strcmp(soname, needed);
}

// How many modules there are up to the first that matches, or 0.
static size_t count_through(bool (*matches)(const struct link_map *module, const char *needed),
                            const char *needed) {
  size_t count = 1;
  for (const struct link_map *module = _r_debug.r_map; module; module = module->l_next, count++)
    if (matches(module, needed)) return count;
  return 0;
}

// The length of the shortest prefix of the module list that holds all its members' dependencies.
// Preloads come before libc, so they are in it.
static size_t count_startup_modules(void) {
  size_t count = 1, index = 0;
  for (const struct link_map *module = _r_debug.r_map; module && index++ < count;
       module = module->l_next) {
    struct symbol_table symbols = symbol_table_of_map(module);
    for (const ElfW(Dyn) *entry = symbols.dynamic; entry && entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag != DT_NEEDED) continue;
      // A soname takes far longer to find, and is nearly always the file's name.
      const char *needed = symbols.names + entry->d_un.d_val;
      size_t through = count_through(has_file_name, needed) ?: count_through(has_soname, needed);
      if (through > count) count = through;
    }
  }
  return count;
}

struct search {
  struct definitions *each;
  size_t count, modules_seen;
  bool has_passed_us;
};

static void note(struct definitions *found, const struct symbol_table *symbols, bool is_later,
                 bool is_after_us) {
  const ElfW(Sym) *symbol = symbol_table_find(symbols, &found->name);
  if (!symbol) return;
  void *address = symbol_table_address(symbols, symbol);
  if (is_later && !found->later_count++) {
    found->later = address;
    found->later_module = symbols->dynamic;
  } else if (!is_later && is_after_us && !found->is_after_us) {
    found->is_after_us = true;
    found->after_us = address;
  } else if (!is_later && !is_after_us && !found->is_before_us) {
    found->is_before_us = true;
    found->before_us = address;
  }
}

static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  static atomic_size_t startup_count;
  if (!startup_count) startup_count = count_startup_modules();
  struct search *search = data;
  struct symbol_table symbols = symbol_table_of(module);
  bool is_later = search->modules_seen++ >= startup_count, is_us = symbols.dynamic == our_dynamic;
  search->has_passed_us |= is_us;
  for (size_t i = 0; i < search->count && !is_us; i++)
    note(&search->each[i], &symbols, is_later, search->has_passed_us);
  return 0;
}

void definitions_find(struct definitions *each, size_t count) {
  linker_each_module(search_module, &(struct search){.each = each, .count = count});
}
