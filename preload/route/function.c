#include "preload/route/function.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

#include "preload/record/gaps.h"
#include "preload/record/thread.h"
#include "preload/route/definitions.h"
#include "preload/route/linker.h"
#include "report/support/hash.h"

enum { TABLE_EMPTY, TABLE_READY };

void library_prepare(struct library *library) {
  static PER_PROCESS struct lock lock;
  if (atomic_load_explicit(&library->table_state, memory_order_acquire) == TABLE_READY) return;
  lock_take(&lock);
  if (library->table_state == TABLE_EMPTY) library->fill_table();
  library->table_state = TABLE_READY;
  lock_drop(&lock);
}

static bool same_text(const char *first, const char *second) {
  while (*first && *first == *second) first++, second++;
  return *first == *second;
}

struct function *library_find(struct library *library, const char *symbol) {
  library_prepare(library);
  for (size_t i = 0; i < library->count; i++)
    if (same_text(library->functions[i].symbol, symbol)) return &library->functions[i];
  return NULL;
}

void library_found_at(struct library *library, const void *definition) {
  const struct link_map *module = linker_module_at(definition), *none = NULL;
  linker_pin(definition);
  if (module && *module->l_name) atomic_compare_exchange_strong(&library->home, &none, module);
}

struct search {
  struct library *library;
  const char *symbol;
  const void *caller;
  void *found;
};

// Searches in the dynamic linker's order: the global scope, then the caller's own dependencies. The
// caller of a call through a pointer tells nothing, hence the last two searches.
static void search_scopes(void *data) {
  struct search *search = data;
  const char *symbol = search->symbol, *version = search->library->version;
  const struct link_map *home = search->library->home;
  void *found = linker_find(RTLD_NEXT, symbol, version);
  if (!found) found = linker_find_from(linker_module_at(search->caller), symbol, version);
  if (!found) found = linker_find_from(home, symbol, version);
  if (!found && (search->caller || !home)) found = linker_find_anywhere(symbol, version);
  search->found = found;
}

static void *search(struct library *library, const char *symbol, const void *caller) {
  struct definitions all = definitions_of(symbol, library->version);
  const struct link_map *home = library->home;
  if (all.after_us) return all.after_us;
  if (!all.is_after_us && !all.is_before_us && !all.later_count) return NULL;
  // Our own calls go to the library that the program uses, though its drivers may have the name
  // too.
  if (!caller && home && !all.is_after_us && linker_defines(home, symbol))
    return linker_find_from(home, symbol, library->version);
  if (all.later && all.later_count == 1 && !all.is_after_us && (caller || !home)) return all.later;
  struct search search = {library, symbol, caller, NULL};
  with_stack_room(search_scopes, &search);
  return search.found;
}

static void bind_to_first(struct function *function, const struct definitions *all) {
  const struct library *library = function->library;
  const struct link_map *home = library->home;
  void *global = all->after_us, *real = global, *none = NULL;
  if (!real && all->later_count == 1 && home && all->later_module == home->l_ld) real = all->later;
  if (!real && (all->is_after_us || all->later_count > 1)) {
    global = linker_find(RTLD_NEXT, function->symbol, library->version);
    real = global ?: linker_find_from(home, function->symbol, library->version);
  }
  if (real && atomic_compare_exchange_strong(&function->real[0], &none, real))
    function->is_global = global;
}

// Binds every function now: a driver that is loaded later may define the same names, and only the
// loader could then choose.
static void bind_all(void *data) {
  struct library *library = data;
  struct definitions *all = calloc(library->count, sizeof *all);
  if (!all) return;
  for (size_t i = 0; i < library->count; i++)
    all[i].name = symbol_name_of(library->functions[i].symbol, library->version);
  definitions_find(all, library->count);
  for (size_t i = 0; i < library->count; i++) bind_to_first(&library->functions[i], &all[i]);
  free(all);
}

SLOW_PATH static void *bind_afresh(struct function *function, const void *caller) {
  struct library *library = function->library;
  if (!caller && function->missing) return NULL;
  int saved_errno = errno;
  void *real = search(library, function->symbol, caller), *none = NULL;
  if (real) {
    bool is_first = !library->home;
    library_found_at(library, real);
    if (is_first) with_stack_room(bind_all, library);
    atomic_compare_exchange_strong(&function->real[0], &none, real);
  } else if (library->home) {
    function->missing = true;
  }
  errno = saved_errno;
  return real;
}

typedef void *binder(struct function *function, const void *caller);

// Each caller may have its own copy of the library, so the answer is cached by the caller's
// address.
static void *bind_for_caller(binder *bind, struct function *function, const void *caller) {
  struct thread *thread = thread_self();
  if (!thread) return bind(function, caller);
  uint64_t key = hash_pair((uintptr_t)function, (uintptr_t)caller), closes = linker_close_count();
  void *real = closes == thread->bindings_closes ? map_get(&thread->bindings, key) : NULL;
  if (LIKELY(real)) return real;
  int saved_errno = errno;
  real = bind(function, caller);
  if (closes != thread->bindings_closes) map_clear(&thread->bindings);
  thread->bindings_closes = closes;
  if (real) map_put(&thread->bindings, key, real);
  errno = saved_errno;
  return real;
}

OUT_OF_LINE void *function_bind(struct library *library, size_t index, const void *caller) {
  library_prepare(library);
  struct function *function = &library->functions[index];
  if (function->is_global) return function->real[0];
  if (caller && function->flags & FUNCTION_PER_CALLER)
    return bind_for_caller(bind_afresh, function, caller);
  return bind_afresh(function, caller);
}

static void *bind_nested(struct function *function, const void *caller) {
  return search(function->library, function->symbol, caller);
}

void *function_bind_nested(struct library *library, size_t index, const void *caller) {
  library_prepare(library);
  struct function *function = &library->functions[index];
  return function->is_global ? function->real[0] : bind_for_caller(bind_nested, function, caller);
}

void *library_symbol(struct library *library, const char *symbol) {
  return search(library, symbol, NULL);
}

void *function_substitute(struct function *function, void *real) {
  if (!real || linker_is_ours(real) || !process_is_traced()) return real;
  for (size_t slot = 1; slot < FUNCTION_SLOTS && function->wrapper[slot]; slot++) {
    void *held = NULL;
    if (atomic_compare_exchange_strong(&function->real[slot], &held, real)) linker_pin(real);
    if (!held || held == real) return function->wrapper[slot];
  }
  gap_record("too_many_definitions",
             "%s has more definitions in this process than can be wrapped; "
             "calls to the later ones are not counted",
             function->symbol);
  return real;
}
