#include "preload/route/linker.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "preload/processor.h"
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

void *linker_next(const char *symbol) { return dlsym_untraced(RTLD_NEXT, symbol); }

static PER_PROCESS atomic_uint iterating, forking;

void linker_iteration_begin(void) {
  for (uint64_t deadline = 0;; sleep_briefly()) {
    iterating++;
    if (LIKELY(!forking) || (deadline && monotonic_ns() > deadline)) break;
    iterating--;
    if (!deadline) deadline = deadline_in_ms(FORK_TIMEOUT_MS);
  }
}

void linker_iteration_end(void) { iterating--; }

void linker_each_module(int (*visit)(struct dl_phdr_info *module, size_t size, void *data),
                        void *data) {
  linker_iteration_begin();
  dl_iterate_phdr(visit, data);
  linker_iteration_end();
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

const char *linker_our_path(void) {
  Dl_info info;
  return dladdr(our_start, &info) ? info.dli_fname : "";
}

struct link_map *linker_module_at(const void *address) {
  Dl_info info;
  void *module = NULL;
  return address && dladdr1(address, &info, &module, RTLD_DL_LINKMAP) ? module : NULL;
}

// The program itself has no name. It is left out: its handle stands for the global scope, where a
// function can resolve to the program's own stub, which leads back to us.
static void *open_loaded(const char *name) {
  if (!*name) return NULL;
  void *handle = dlopen(name, RTLD_LAZY | RTLD_NOLOAD);
  if (!handle) dlerror();
  return handle;
}

void *linker_pin(const void *address) {
  const struct link_map *module = linker_module_at(address);
  return module ? open_loaded(module->l_name) : NULL;
}

void *linker_find(void *handle, const char *symbol, const char *version) {
  void *found = version ? dlvsym(handle, symbol, version) : dlsym_untraced(handle, symbol);
  if (!found) dlerror();
  return linker_is_ours(found) ? NULL : found;
}

static void *find_from_name(const char *name, const char *symbol, const char *version) {
  void *handle = open_loaded(name);
  if (!handle) return NULL;
  void *found = linker_find(handle, symbol, version);
  close_uncounted(handle);
  return found;
}

void *linker_find_from(const struct link_map *module, const char *symbol, const char *version) {
  return module ? find_from_name(module->l_name, symbol, version) : NULL;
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
  return module && linker_module_at(linker_find_from(module, symbol, NULL)) == module;
}
