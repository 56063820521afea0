#include "preload/python/interpreter.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "preload/python/presence.h"
#include "preload/record/gaps.h"
#include "preload/route/linker.h"
#include "preload/route/symbols.h"

#define LOOP "_PyEval_EvalFrameDefault"
#define UNSUPPORTED "python_unsupported"

const struct python *_Atomic python_hosted;

static PER_PROCESS _Atomic uint64_t known_loads;
static PER_PROCESS const void *_Atomic examined;

// The global scope comes first: a program that uses one of libpython's variables has its own copy.
static void *find(const struct link_map *module, const char *symbol) {
  return linker_find(RTLD_DEFAULT, symbol, NULL) ?: linker_find_from(module, symbol, NULL);
}

// Layouts change between the alphas and betas of a version.
static const struct python_layout *layout_of_release(const char *version) {
  if (strncmp(version, "3.", 2)) return NULL;
  char *rest;
  unsigned minor = strtoul(version + 2, &rest, 10);
  rest += strspn(rest, ".0123456789");
  return *rest == 'a' || *rest == 'b' ? NULL : python_layout_of(minor);
}

static bool is_named_python(const char *path) {
  const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
  return !strncmp(name, "python", 6) || !strncmp(name, "libpython", 9);
}

static bool holds_only_python(const struct link_map *module) {
  if (*module->l_name) return is_named_python(module->l_name);
  char *path = realpath("/proc/thread-self/exe", NULL);
  bool only_python = path && is_named_python(path);
  free(path);
  return only_python;
}

static bool locate_loop(struct python *python, const void *loop) {
  const struct link_map *module = linker_module_at(loop);
  if (!module) return false;
  struct symbol_table symbols = symbol_table_of_map(module);
  struct symbol_name name = symbol_name_of(LOOP, NULL);
  const ElfW(Sym) *symbol = symbol_table_find(&symbols, &name);
  if (!symbol) return false;
  python->loop_start = (uintptr_t)loop;
  python->loop_size = symbol->st_size;
  python->shares_module = !holds_only_python(module);
  return true;
}

// If this build of Python cannot be read, returns what kind of build it is.
static const char *describe(struct python *python, const struct link_map *module) {
  const struct python_published *runtime = find(module, "_PyRuntime");
  const void *loop = find(module, LOOP);
  python->thread_state = find(module, "PyGILState_GetThisThreadState");
  python->code_type = find(module, "PyCode_Type");
  if (!runtime || !loop || !python->thread_state || !python->code_type ||
      !locate_loop(python, loop))
    return "a build that hides its symbols";
  size_t finalizing = python->layout.finalizing;
  if (!finalizing) {
    if (memcmp(runtime->cookie, PYTHON_COOKIE, sizeof runtime->cookie)) return "a modified build";
    if (runtime->is_free_threaded) return "a free-threaded build";
    finalizing = runtime->finalizing;
  }
  python->finalizing = &FIELD(const void *, runtime, finalizing);
  bool has_usual_objects =
      FIELD(void *, python->code_type, OBJECT_TYPE) == find(module, "PyType_Type") &&
      FIELD(size_t, python->code_type, TYPE_BASIC_SIZE) == python->layout.code.size;
  return has_usual_objects ? NULL : "a modified build";
}

static void publish(const struct python *python) {
  struct python *kept = malloc(sizeof *kept);
  if (!kept) {
    gap_out_of_memory();
    return;
  }
  *kept = *python;
  linker_pin(python->thread_state);
  const struct python *first = NULL;
  if (!atomic_compare_exchange_strong(&python_hosted, &first, kept)) free(kept);
}

static void adopt(const struct link_map *module, const char *version) {
  const struct python_layout *layout = layout_of_release(version);
  struct python python = {.layout = layout ? *layout : (struct python_layout){0}};
  const char *obstacle = layout ? describe(&python, module) : "another version";
  if (!obstacle)
    publish(&python);
  else
    GAP_RECORD_ONCE(UNSUPPORTED,
                    "stacks have no Python frames: those are read from the usual builds of "
                    "CPython " PYTHON_VERSIONS ", and this is %s (%.*s)",
                    obstacle, (int)strcspn(version, " "), version);
}

static void examine(const struct link_map *module) {
  const char *(*version)(void) = find(module, "Py_GetVersion");
  if (version)
    adopt(module, version());
  else if (find(module, "PyPy_GetVersion"))
    GAP_RECORD_ONCE(UNSUPPORTED, "stacks have no Python frames: those are read from "
                                 "CPython " PYTHON_VERSIONS ", and this is PyPy");
}

void python_detect(void) {
  struct python_presence presence = python_presence(known_loads);
  if (presence.copies > 1)
    GAP_RECORD_ONCE(UNSUPPORTED, "the process holds several copies of Python, and stacks have the "
                                 "Python frames of one at most");
  // `examined` is set only afterwards, so that a racing thread does not go on without the answer.
  if (presence.copies && !python_hosted && presence.address != examined) {
    examine(linker_module_at(presence.address));
    examined = presence.address;
  }
  known_loads = presence.loads;
}
