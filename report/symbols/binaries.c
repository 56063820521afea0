// This uses libelf and libdw directly: libdwfl would ask a debuginfod server for what is missing.
#include "report/symbols/binaries.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "report/model/merge.h"
#include "report/support/words.h"
#include "report/symbols/lines.h"

static const char debug_root[] = "/usr/lib/debug";

struct elf_file {
  Elf *elf; // NULL if it is not open
  int fd;
  struct stat status;
};

struct binary {
  struct elf_file code, debug;
  struct dwarf_lines lines;
  struct spans symbols; // the value is the name
};

struct binaries {
  struct symbolizer symbolizer;
  struct arena arena;
  LIST(struct binary) opened;
};

static void close_elf(struct elf_file *file) {
  if (file->elf) close(file->fd);
  elf_end(file->elf);
  file->elf = NULL;
}

// Returns NULL or why not. Opening a device can act on it and opening a FIFO can block, so the
// path is looked at first; the flags cover a file that is swapped in between.
static const char *open_elf(struct elf_file *file, const char *path) {
  if (stat(path, &file->status)) return strerror(errno);
  if (!S_ISREG(file->status.st_mode) || file->status.st_size < (off_t)sizeof(Elf32_Ehdr))
    return "it is not a binary";
  file->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file->fd < 0) return strerror(errno);
  file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
  if (!file->elf) close(file->fd);
  if (elf_kind(file->elf) == ELF_K_ELF) return NULL;
  close_elf(file);
  return "it is not a binary";
}

static bool has_build_id(Elf *elf, const struct module *module) {
  const void *id;
  ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
  if (size > PROFILE_BUILD_ID_MAX) size = PROFILE_BUILD_ID_MAX;
  return size == module->build_id_size && !memcmp(id, module->build_id, size);
}

static bool is_unchanged(const struct elf_file *file, const struct module *module) {
  if (module->build_id_size) return has_build_id(file->elf, module);
  const struct timespec *modified = &file->status.st_mtim;
  return (uint64_t)file->status.st_size == module->file_size &&
         (uint64_t)modified->tv_sec * 1000000000 + modified->tv_nsec == module->modified_unix_ns;
}

// Only a build id shows that a debug file is of this very binary.
static bool try_debug_file(struct binary *binary, const struct module *module, const char *path) {
  if (open_elf(&binary->debug, path)) return false;
  if (has_build_id(binary->debug.elf, module) && lines_open(&binary->lines, binary->debug.elf))
    return true;
  close_elf(&binary->debug);
  return false;
}

// In the places where GDB looks.
static void find_debug_file(struct arena *arena, struct binary *binary,
                            const struct module *module) {
  const char *path = arena_printf(arena, "%s/.build-id/", debug_root);
  for (size_t i = 0; i < module->build_id_size; i++)
    path = arena_printf(arena, "%s%02x%s", path, module->build_id[i], i ? "" : "/");
  if (try_debug_file(binary, module, arena_printf(arena, "%s.debug", path))) return;
  GElf_Word checksum;
  const char *link = dwelf_elf_gnu_debuglink(binary->code.elf, &checksum);
  int directory = (int)(base_name(module->path) - module->path);
  const char *const places[][2] = {{"", ""}, {"", ".debug/"}, {debug_root, ""}};
  for (size_t i = 0; link && i < sizeof places / sizeof *places; i++) {
    path = arena_printf(arena, "%s%.*s%s%s", places[i][0], directory, module->path, places[i][1],
                        link);
    if (try_debug_file(binary, module, path)) return;
  }
}

static void add_symbols(struct spans *symbols, Elf *elf, GElf_Word table_type) {
  for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || header.sh_type != table_type) continue;
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
      if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF) continue;
      const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
      if (name)
        spans_add(symbols, symbol.st_value, symbol.st_value + symbol.st_size, (uintptr_t)name);
    }
  }
}

// glibc's debug file is often installed, and takes longer to unpack than all the rest of a report.
static bool is_worth_a_debug_file(const struct module *module) {
  return module->build_id_size && strncmp(base_name(module->path), "libc.so.", 8);
}

static void open_binary(struct binaries *self, struct report *report, const struct module *module,
                        struct binary *binary) {
  // The kernel's own code, the vDSO, has a name but no file.
  if (!strchr(module->path, '/')) return;
  const char *error = open_elf(&binary->code, module->path);
  if (error) {
    report_add_gap(report, "binary_missing",
                   "%s cannot be read (%s), so its frames have no names or lines", module->path,
                   error);
    return;
  }
  if (!is_unchanged(&binary->code, module)) {
    report_add_gap(report, "binary_changed",
                   "%s has changed since the run, so its frames have no names or lines",
                   module->path);
    close_elf(&binary->code);
    return;
  }
  if (!lines_open(&binary->lines, binary->code.elf) && is_worth_a_debug_file(module))
    find_debug_file(&self->arena, binary, module);
  add_symbols(&binary->symbols, binary->code.elf, SHT_SYMTAB);
  if (!binary->symbols.count) add_symbols(&binary->symbols, binary->debug.elf, SHT_SYMTAB);
  if (!binary->symbols.count) add_symbols(&binary->symbols, binary->code.elf, SHT_DYNSYM);
  spans_sort(&binary->symbols);
}

static size_t resolve(struct symbolizer *base, struct report *report, struct module *module,
                      uint64_t address, struct position positions[INLINE_LIMIT]) {
  struct binaries *self = (struct binaries *)base;
  struct binary *binary = module->state;
  if (!binary) {
    module->state = binary = arena_alloc(&self->arena, sizeof *binary);
    LIST_ADD(&self->arena, self->opened, binary);
    open_binary(self, report, module, binary);
  }
  address--; // into the call, since what follows it can be another line or function
  size_t count = lines_resolve(&binary->lines, &self->arena, address, positions) ?: 1;
  // GCC gives C++ functions that are local to a file no mangled name in DWARF, so no scope either.
  const struct span *symbol = spans_find(&binary->symbols, address);
  const char **function = &positions[count - 1].function;
  if (symbol && (!*function || (count < INLINE_LIMIT && strncmp(*function, "_Z", 2) &&
                                !strncmp((const char *)symbol->value, "_Z", 2))))
    *function = (const char *)symbol->value;
  return count;
}

struct symbolizer *binaries_symbolizer_create(void) {
  elf_version(EV_CURRENT);
  struct binaries *self = allocated(calloc(1, sizeof *self));
  self->symbolizer.resolve = resolve;
  return &self->symbolizer;
}

void binaries_symbolizer_destroy(struct symbolizer *symbolizer) {
  struct binaries *self = (struct binaries *)symbolizer;
  if (!self) return;
  LIST_EACH (binary, self->opened) {
    lines_close(&binary->lines);
    spans_clear(&binary->symbols);
    close_elf(&binary->debug);
    close_elf(&binary->code);
  }
  arena_clear(&self->arena);
  free(self);
}
