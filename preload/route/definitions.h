// Finds which modules define a name. That usually tells what the dynamic loader would answer,
// without asking it. Asking the loader clears the program's dlerror, and waits for any constructor
// that is running, which may itself be waiting for this thread.
#pragma once

#include <stddef.h>

#include "preload/route/symbols.h"

// The definitions of one name, other than ours. An address is NULL where only the loader can tell
// it.
struct definitions {
  struct symbol_name name;
  // Modules loaded at start-up begin the global scope, in load order. These say whether such a
  // module before ours, or after ours, defines the name.
  bool is_before_us, is_after_us;
  void *before_us, *after_us; // the first definition on each side
  // Modules that were loaded later may be in any scope.
  size_t later_count;
  void *later;                    // the first
  const ElfW(Dyn) * later_module; // its dynamic section
};

// Each element must be zero except for its name.
void definitions_find(struct definitions *each, size_t count);

static inline struct definitions definitions_of(const char *symbol, const char *version) {
  struct definitions found = {.name = symbol_name_of(symbol, version)};
  definitions_find(&found, 1);
  return found;
}
