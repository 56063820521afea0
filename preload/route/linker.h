// Questions about the loaded modules. The dynamic loader itself is asked only where the modules'
// own tables leave doubt (see definitions.h), and is never left with an error for the program's
// dlerror.
#pragma once

#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "preload/process.h"

typedef void *dlsym_function(void *handle, const char *symbol);

// The dlsym that the program would call without us: glibc's, or another preload's.
dlsym_function *linker_next_dlsym(void);

// Grows whenever dlclose unloads a module, after which an address may mean other code.
uint64_t linker_close_count(void);

bool linker_is_ours(const void *address);
const char *linker_our_path(void);

// NULL for an address in no module.
struct link_map *linker_module_at(const void *address);

// Keeps the module at `address` loaded for good. The loader is told before the next dlclose.
void linker_pin(const void *address);
// Tells the loader of the pins at once, since RTLD_DEEPBIND code may close a module without our
// seeing it.
void linker_apply_pins(void);

// Each gives a definition other than ours, or NULL. `version` may be NULL, and `scope` is
// RTLD_DEFAULT or RTLD_NEXT.
void *linker_find(void *scope, const char *symbol, const char *version);
void *linker_find_from(const struct link_map *module, const char *symbol, const char *version);
void *linker_find_anywhere(const char *symbol, const char *version);
// The same, but always asks the loader.
void *linker_ask(void *handle, const char *symbol, const char *version);

// Whether the module itself defines the symbol, rather than one that it depends on.
bool linker_defines(const struct link_map *module, const char *symbol);

// What the program would call by this name without us.
void *linker_next(const char *symbol);

// dl_iterate_phdr. No module is unloaded while `visit` runs, and it must not call the loader.
void linker_each_module(int (*visit)(struct dl_phdr_info *module, size_t size, void *data),
                        void *data);

// The module's loaded segment that holds the address, or NULL.
static inline const ElfW(Phdr) *
    linker_segment_at(const struct dl_phdr_info *module, uintptr_t address) {
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *each = &module->dlpi_phdr[i];
    if (each->p_type == PT_LOAD && address - (module->dlpi_addr + each->p_vaddr) < each->p_memsz)
      return each;
  }
  return NULL;
}

// Around fork: a thread caught in linker_each_module would leave a lock held in the child.
void linker_before_fork(void);
void linker_after_fork(void);
