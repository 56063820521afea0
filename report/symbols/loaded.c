#include "report/symbols/loaded.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

// dladdr scans a module's symbols, which takes a millisecond in the largest libraries. Once this
// much time is spent, frames go without names so that the program's exit is not held up.
static const double budget_ms = 6;

struct placement {
  struct stat file;
  bool is_loaded, is_program;
  uintptr_t bias;
};

// By the file rather than its name, which the loader may know by another path.
static int match_module(struct dl_phdr_info *loaded, size_t size, void *context) {
  (void)size;
  struct placement *placement = context;
  struct stat file;
  if (stat(*loaded->dlpi_name ? loaded->dlpi_name : "/proc/self/exe", &file)) return 0;
  placement->is_loaded =
      file.st_dev == placement->file.st_dev && file.st_ino == placement->file.st_ino;
  placement->is_program = !*loaded->dlpi_name;
  placement->bias = loaded->dlpi_addr;
  return placement->is_loaded;
}

static const struct placement *placement_of(struct report *report, struct module *module) {
  if (module->state) return module->state;
  struct placement *placement = arena_alloc(&report->arena, sizeof *placement);
  if (!stat(module->path, &placement->file)) dl_iterate_phdr(match_module, placement);
  return module->state = placement;
}

static void map_program(struct loaded_symbolizer *self) {
  struct stat file;
  int descriptor = open("/proc/self/exe", O_RDONLY | O_CLOEXEC);
  self->program = MAP_FAILED;
  if (descriptor < 0) return;
  if (!fstat(descriptor, &file)) {
    self->program_size = file.st_size;
    self->program = mmap(NULL, self->program_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  }
  close(descriptor);
}

// NULL unless the file holds all of it.
static const void *program_part(const struct loaded_symbolizer *self, uint64_t offset,
                                uint64_t size) {
  if (self->program == MAP_FAILED || offset > self->program_size) return NULL;
  return size <= self->program_size - offset ? self->program + offset : NULL;
}

static const char *function_in_table(const struct loaded_symbolizer *self, const ElfW(Shdr) * table,
                                     const ElfW(Shdr) * strings, uint64_t address) {
  const ElfW(Sym) *symbols = program_part(self, table->sh_offset, table->sh_size);
  const char *names = program_part(self, strings->sh_offset, strings->sh_size);
  if (!symbols || !names || !strings->sh_size || names[strings->sh_size - 1]) return NULL;
  for (const ElfW(Sym) *each = symbols; each < symbols + table->sh_size / sizeof *each; each++)
    if (address - each->st_value < each->st_size && ELF64_ST_TYPE(each->st_info) == STT_FUNC &&
        each->st_name < strings->sh_size)
      return names + each->st_name;
  return NULL;
}

// A program exports almost nothing, so dladdr cannot name the very functions that its user wrote.
// The kernel lets nobody change a file that is being run, which makes it safe to map.
static const char *program_function_at(struct loaded_symbolizer *self, uint64_t address) {
  if (!self->program) map_program(self);
  const ElfW(Ehdr) *header = program_part(self, 0, sizeof *header);
  const ElfW(Shdr) *sections =
      header ? program_part(self, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
  for (size_t i = 0; sections && i < header->e_shnum; i++)
    if (sections[i].sh_type == SHT_SYMTAB && sections[i].sh_link < header->e_shnum)
      return function_in_table(self, &sections[i], &sections[sections[i].sh_link], address);
  return NULL;
}

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static size_t resolve(struct symbolizer *base, struct report *report, struct module *module,
                      uint64_t address, struct position positions[INLINE_LIMIT]) {
  struct loaded_symbolizer *self = (struct loaded_symbolizer *)base;
  if (self->spent_ms > budget_ms) return 0;
  double start = now_ms();
  const struct placement *placement = placement_of(report, module);
  Dl_info found;
  if (placement->is_loaded && dladdr((void *)(placement->bias + address - 1), &found))
    positions[0].function = found.dli_sname;
  if (placement->is_loaded && placement->is_program && !positions[0].function)
    positions[0].function = program_function_at(self, address - 1);
  self->spent_ms += now_ms() - start;
  return 1;
}

struct loaded_symbolizer loaded_symbolizer_make(void) {
  return (struct loaded_symbolizer){.symbolizer = {resolve}};
}

void loaded_symbolizer_clear(struct loaded_symbolizer *self) {
  if (self->program && self->program != MAP_FAILED) munmap(self->program, self->program_size);
}
