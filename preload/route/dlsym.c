// The dlsym hook: look-ups of watched functions get a wrapper, all others are left untouched.

#include <dlfcn.h>
#include <errno.h>

#include "preload/route/function.h"
#include "preload/route/linker.h"

// Comes back in two registers. The entry in processor.S jumps to `delegate` if that is set.
struct dlsym_answer {
  void *result;
  dlsym_function *delegate;
};

struct dlsym_answer dlsym_route(void *handle, const char *symbol, const void *caller);

// Every watched name has a capital letter, which tells clFinish from close and clock_gettime.
BEFORE_SANITIZERS static bool may_belong(const char *symbol, const struct library *library) {
  for (const char *prefix = library->prefix; *prefix; prefix++, symbol++)
    if (*symbol != *prefix) return false;
  while (*symbol && (*symbol < 'A' || *symbol > 'Z')) symbol++;
  return *symbol;
}

// RTLD_NEXT can be answered for a caller that comes before us in the search order, if no module in
// between defines the name.
static void *find_next(const struct link_map *caller, const char *symbol) {
  const struct link_map *us = linker_module_at(find_next), *module = us;
  while (module && module != caller) module = module->l_prev;
  if (!module) return NULL;
  for (module = caller; module != us; module = module->l_next)
    if (linker_defines(module->l_next, symbol)) return NULL;
  return linker_ask(RTLD_NEXT, symbol, NULL);
}

// What the caller would get untraced, or NULL if that is nothing or cannot be told. The loader
// is always asked, so that dlerror is cleared as it would be.
static void *find_as_caller(void *handle, const char *symbol, const void *caller) {
  if (handle == RTLD_NEXT) return find_next(linker_module_at(caller), symbol);
  if (handle != RTLD_DEFAULT) return linker_next_dlsym()(handle, symbol);
  return linker_ask(RTLD_DEFAULT, symbol, NULL)
             ?: linker_find_from(linker_module_at(caller), symbol, NULL);
}

static void note_if_missed(const struct library *library, void *handle, const char *symbol,
                           const void *caller) {
  const struct api *api = library->api;
  if (api->would_count && api->would_count(symbol) && find_as_caller(handle, symbol, caller))
    api->missed(symbol);
}

static void *wrapper_for(struct library *library, void *handle, const char *symbol,
                         const void *caller) {
  struct function *function = library_find(library, symbol);
  if (!function) note_if_missed(library, handle, symbol, caller);
  if (!function || !process_is_traced()) return NULL;
  if (function->flags & FUNCTION_LOADER_ASKS && linker_defines(linker_module_at(caller), symbol))
    return NULL;
  void *real = find_as_caller(handle, symbol, caller);
  const struct link_map *module = linker_module_at(real);
  // What the program itself defines is its own shim or stub, and calls through it reach us anyway.
  if (!module || !*module->l_name) return NULL;
  if (library->version && linker_find_from(module, symbol, library->version) != real) return NULL;
  library_found_at(library, real);
  // Untraced, a look-up and the linked name give equal pointers.
  bool is_linked = real == linker_find(RTLD_NEXT, symbol, library->version);
  return is_linked ? function->wrapper[0] : function_substitute(function, real);
}

static void *route_watched(struct library *library, void *handle, const char *symbol,
                           const void *caller) {
  int saved_errno = errno;
  void *wrapper = wrapper_for(library, handle, symbol, caller);
  errno = saved_errno;
  return wrapper;
}

BEFORE_SANITIZERS struct dlsym_answer dlsym_route(void *handle, const char *symbol,
                                                  const void *caller) {
  API_FOR_EACH (api) {
    for (struct library *const *library = (*api)->libraries; library && *library; library++) {
      if (!may_belong(symbol, *library)) continue;
      void *wrapper = route_watched(*library, handle, symbol, caller);
      if (wrapper) return (struct dlsym_answer){wrapper, NULL};
    }
  }
  return (struct dlsym_answer){NULL, linker_next_dlsym()};
}
