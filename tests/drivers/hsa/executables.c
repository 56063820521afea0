// Loads code objects, and finds their symbols.
#include "tests/drivers/hsa/driver.h"

#include <elf.h>
#include <sys/mman.h>

struct exe {
  char *image;
  Elf64_Sym *syms;
  size_t count;
  char *names;
};
struct sym {
  struct exe *e;
  Elf64_Sym *s;
};
hsa_status_t hsa_code_object_reader_create_from_memory(const void *p, size_t n,
                                                       hsa_code_object_reader_t *r) {
  r->handle = (uint64_t)memcpy(malloc(n), p, n);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t r) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t p, hsa_default_float_rounding_mode_t m,
                                       const char *o, hsa_executable_t *e) {
  e->handle = (uint64_t)calloc(1, sizeof(struct exe));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t x, hsa_agent_t agent,
                                                   hsa_code_object_reader_t r, const char *o,
                                                   hsa_loaded_code_object_t *l) {
  struct exe *e = (void *)x.handle;
  char *file = (char *)r.handle;
  Elf64_Ehdr *h = (void *)file;
  Elf64_Phdr *p = (void *)(file + h->e_phoff);
  Elf64_Shdr *s = (void *)(file + h->e_shoff);
  size_t top = 0;
  for (int i = 0; i < h->e_phnum; i++)
    if (p[i].p_type == PT_LOAD) top = p[i].p_vaddr + p[i].p_memsz;
  e->image = mmap(0, top, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < h->e_phnum; i++)
    if (p[i].p_type == PT_LOAD)
      memcpy(e->image + p[i].p_vaddr, file + p[i].p_offset, p[i].p_filesz);
  for (int i = 0; i < h->e_shnum; i++)
    if (s[i].sh_type == SHT_DYNSYM) {
      e->syms = (void *)(file + s[i].sh_offset);
      e->count = s[i].sh_size / sizeof(Elf64_Sym);
      e->names = file + s[s[i].sh_link].sh_offset;
    }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t e, const char *o) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_executable_destroy(hsa_executable_t e) { return HSA_STATUS_SUCCESS; }

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t x, const char *n,
                                               const hsa_agent_t *agent,
                                               hsa_executable_symbol_t *r) {
  struct exe *e = (void *)x.handle;
  for (size_t i = 0; i < e->count; i++)
    if (!strcmp(e->names + e->syms[i].st_name, n)) {
      kernel_add((uint64_t)e->image + e->syms[i].st_value, n);
      struct sym *s = malloc(sizeof *s);
      *s = (struct sym){e, e->syms + i};
      r->handle = (uint64_t)s;
      return HSA_STATUS_SUCCESS;
    }
  return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t e,
                                            hsa_status_t (*file)(hsa_executable_t,
                                                                 hsa_executable_symbol_t, void *),
                                            void *data) {
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t y,
                                            hsa_executable_symbol_info_t which, void *value) {
  struct sym *s = (void *)y.handle;
  uint64_t at = (uint64_t)s->e->image + s->s->st_value;
  switch ((int)which) {
    U64(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT, at);
    U64(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS, at);
    U32(HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE, s->s->st_size);
    U32(HSA_EXECUTABLE_SYMBOL_INFO_TYPE, HSA_SYMBOL_KIND_VARIABLE);
    BOOL(HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK, 0);
  default: UNKNOWN(which);
  }
}
