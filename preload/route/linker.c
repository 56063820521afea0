#include "preload/route/linker.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "preload/processor.h"
#include "preload/route/definitions.h"
#include "preload/route/function.h"

enum { FORK_TIMEOUT_MS = 500 };

extern const char our_start[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char our_end[] __asm__("_end") __attribute__((visibility("hidden")));

BEFORE_SANITIZERS static dlsym_function *glibc_dlsym(void) {
  // Threads that race here store the same value.
  static dlsym_function *volatile found;
  if (!found) found = dlvsym(RTLD_NEXT, "dlsym", OLDEST_GLIBC_VERSION);
  return found;
}

BEFORE_SANITIZERS void *dlsym_untraced(void *handle, const char *symbol) {
  // volatile rules out a tail call: RTLD_NEXT must count from this library.
  void *volatile found = glibc_dlsym()(handle, symbol);
  return found;
}

BEFORE_SANITIZERS dlsym_function *linker_next_dlsym(void) {
  static dlsym_function *volatile found;
  if (!found) found = dlsym_untraced(RTLD_NEXT, "dlsym");
  return found;
}

void *linker_next(const char *symbol) { return linker_find(RTLD_NEXT, symbol, NULL); }

static PER_PROCESS atomic_uint iterating, forking;

void linker_each_module(int (*visit)(struct dl_phdr_info *module, size_t size, void *data),
                        void *data) {
  for (uint64_t deadline = 0;; sleep_briefly()) {
    iterating++;
    if (LIKELY(!forking) || (deadline && monotonic_ns() > deadline)) break;
    iterating--;
    if (!deadline) deadline = deadline_in_ms(FORK_TIMEOUT_MS);
  }
  dl_iterate_phdr(visit, data);
  iterating--;
}

static int read_unload_count(struct dl_phdr_info *module, size_t size, void *count) {
  (void)size;
  *(uint64_t *)count = module->dlpi_subs;
  return 1;
}

void linker_before_fork(void) {
  forking++;
  if (!iterating) return;
  for (uint64_t deadline = deadline_in_ms(FORK_TIMEOUT_MS); iterating && monotonic_ns() < deadline;)
    sleep_briefly();
}

void linker_after_fork(void) { forking--; }

static _Atomic uint64_t close_count;

uint64_t linker_close_count(void) { return close_count; }

static int close_uncounted(void *handle) {
  static int (*_Atomic next)(void *);
  if (!next) next = dlsym_untraced(RTLD_NEXT, "dlclose");
  return next(handle);
}

// Unlike dlopen and dlsym, dlclose does not care who calls it.
EXPORTED int dlclose(void *handle) {
  linker_apply_pins();
  int result = close_uncounted(handle);
  uint64_t unloads = 0, known = close_count;
  linker_each_module(read_unload_count, &unloads);
  while (known < unloads && !atomic_compare_exchange_weak(&close_count, &known, unloads)) {
  }
  return result;
}

bool linker_is_ours(const void *address) {
  return (uintptr_t)address >= (uintptr_t)our_start && (uintptr_t)address < (uintptr_t)our_end;
}

struct module_search {
  uintptr_t address;
  struct link_map *found;
};

static int find_map_if_around(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct module_search *search = data;
  if (!linker_segment_at(module, search->address)) return 0;
  struct link_map *map = _r_debug.r_map;
  while (map && map->l_name != module->dlpi_name) map = map->l_next;
  search->found = map;
  return 1;
}

struct link_map *linker_module_at(const void *address) {
  struct module_search search = {(uintptr_t)address, NULL};
  if (address) linker_each_module(find_map_if_around, &search);
  return search.found;
}

const char *linker_our_path(void) {
  const struct link_map *us = linker_module_at(our_start);
  return us ? us->l_name : "";
}

// The program itself has no name, and is left out: its handle stands for the global scope, where a
// function can resolve to the program's own stub, which leads back to us.
static void *open_loaded(const char *name) {
  if (!*name) return NULL;
  void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) dlerror();
  return handle;
}

static struct pin {
  struct pin *next;
  const struct link_map *module;
  atomic_bool is_applied;
  char name[];
} * _Atomic pins;

void linker_pin(const void *address) {
  const struct link_map *module = linker_module_at(address);
  struct pin *pin = pins;
  while (pin && pin->module != module) pin = pin->next;
  if (pin || !module || !(pin = calloc(1, sizeof *pin + strlen(module->l_name) + 1))) return;
  pin->module = module;
  memcpy(pin->name, module->l_name, strlen(module->l_name));
  annotate_release(&pins);
  pin->next = pins;
  while (!atomic_compare_exchange_weak(&pins, &pin->next, pin)) {
  }
}

void linker_apply_pins(void) {
  int saved_errno = errno;
  struct pin *pin = pins;
  for (annotate_acquire(&pins); pin; pin = pin->next) {
    if (pin->is_applied) continue;
    open_loaded(pin->name);
    pin->is_applied = true;
  }
  errno = saved_errno;
}

void *linker_ask(void *handle, const char *symbol, const char *version) {
  void *found = version ? dlvsym(handle, symbol, version) : dlsym_untraced(handle, symbol);
  if (!found) dlerror();
  return linker_is_ours(found) ? NULL : found;
}

void *linker_find(void *scope, const char *symbol, const char *version) {
  struct definitions all = definitions_of(symbol, version);
  bool counts_earlier = scope == RTLD_DEFAULT && all.is_before_us;
  void *first = counts_earlier ? all.before_us : all.after_us;
  bool is_nowhere = !counts_earlier && !all.is_after_us && !all.later_count;
  return first || is_nowhere ? first : linker_ask(scope, symbol, version);
}

static void *find_from_name(const char *name, const char *symbol, const char *version) {
  void *handle = open_loaded(name);
  if (!handle) return NULL;
  void *found = linker_ask(handle, symbol, version);
  close_uncounted(handle);
  return found;
}

static void *own_definition(const struct link_map *module, const char *symbol,
                            const char *version) {
  struct symbol_table symbols = symbol_table_of_map(module);
  struct symbol_name name = symbol_name_of(symbol, version);
  const ElfW(Sym) *found = symbol_table_find(&symbols, &name);
  void *address = found ? symbol_table_address(&symbols, found) : NULL;
  return linker_is_ours(address) ? NULL : address;
}

void *linker_find_from(const struct link_map *module, const char *symbol, const char *version) {
  if (!module || !*module->l_name) return NULL;
  void *own = own_definition(module, symbol, version);
  if (own) return own;
  struct definitions all = definitions_of(symbol, version);
  bool is_nowhere = !all.is_before_us && !all.is_after_us && !all.later_count;
  return is_nowhere ? NULL : find_from_name(module->l_name, symbol, version);
}

struct nth_module {
  size_t to_skip;
  char *name;
};

static int copy_nth_name(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct nth_module *wanted = data;
  if (wanted->to_skip--) return 0;
  wanted->name = strdup(module->dlpi_name);
  return 1;
}

void *linker_find_anywhere(const char *symbol, const char *version) {
  // One module a pass, since dlopen must not be called from dl_iterate_phdr's callback.
  for (size_t index = 0;; index++) {
    struct nth_module module = {index, NULL};
    linker_each_module(copy_nth_name, &module);
    if (!module.name) return NULL;
    void *found = find_from_name(module.name, symbol, version);
    free(module.name);
    if (found) return found;
  }
}

bool linker_defines(const struct link_map *module, const char *symbol) {
  return module && *module->l_name && own_definition(module, symbol, NULL);
}
