// Questions to the dynamic linker. None leaves an error for the program's next dlerror.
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

// A handle that keeps the module at `address` loaded for good, or NULL.
void *linker_pin(const void *address);

// Each gives a definition other than ours, or NULL. `version` may be NULL.
void *linker_find(void *handle, const char *symbol, const char *version);
void *linker_find_from(const struct link_map *module, const char *symbol, const char *version);
void *linker_find_anywhere(const char *symbol, const char *version);

// Whether the module itself defines the symbol, rather than one that it depends on.
bool linker_defines(const struct link_map *module, const char *symbol);

// What the program would call by this name without us.
void *linker_next(const char *symbol);

// dl_iterate_phdr. No module is unloaded while `visit` runs, and it must not call the loader.
void linker_each_module(int (*visit)(struct dl_phdr_info *module, size_t size, void *data),
                        void *data);

void linker_iteration_begin(void);
void linker_iteration_end(void);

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
