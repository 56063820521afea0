#include "preload/stack/modules.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "preload/route/linker.h"
#include "preload/store/store.h"
#include "report/support/hash.h"
#include "report/support/map.h"

// One segment of a loaded module.
struct module_segment {
  uintptr_t start, end, bias;
  uint64_t identity; // of its name, build and place
  uint64_t seen_at;  // the linker_close_count at which it was last known to be loaded
  profile_ref ref;
};

static PER_PROCESS struct {
  struct lock lock;
  struct map loaded; // by start
  struct module_segment latest;
  struct map records; // by path and build, so that a plugin loaded again adds nothing
  _Atomic uint64_t generation;
  _Atomic uint64_t unloads_checked;
} modules;

struct search {
  uintptr_t address;
  struct module_segment module;
  struct profile_module record;
  char *name;
};

static bool holds(const struct module_segment *module, uintptr_t address) {
  return module->start <= address && address < module->end;
}

static void read_build_id(const char *notes, size_t size, size_t align,
                          struct profile_module *record) {
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const ElfW(Nhdr) *note = (const void *)(notes + at);
    size_t value = (at + sizeof *note + note->n_namesz + align - 1) & -align;
    at = (value + note->n_descsz + align - 1) & -align;
    if (at > size || note->n_type != NT_GNU_BUILD_ID || note->n_namesz != 4 ||
        memcmp(note + 1, "GNU", 4) || note->n_descsz > PROFILE_BUILD_ID_MAX)
      continue;
    record->build_id_size = note->n_descsz;
    memcpy(record->build_id, notes + value, note->n_descsz);
  }
}

static uint64_t identify(const struct dl_phdr_info *info, struct profile_module *record) {
  for (const ElfW(Phdr) *each = info->dlpi_phdr; each < info->dlpi_phdr + info->dlpi_phnum; each++)
    if (each->p_type == PT_NOTE)
      read_build_id((const char *)(info->dlpi_addr + each->p_vaddr), each->p_memsz,
                    each->p_align == 8 ? 8 : 4, record);
  return hash_text(info->dlpi_name,
                   hash_bytes(record->build_id, PROFILE_BUILD_ID_MAX, info->dlpi_addr));
}

static int describe_if_around(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  const ElfW(Phdr) *segment = linker_segment_at(info, search->address);
  if (!segment) return 0;
  uintptr_t start = info->dlpi_addr + segment->p_vaddr;
  search->module = (struct module_segment){.start = start,
                                           .end = start + segment->p_memsz,
                                           .bias = info->dlpi_addr,
                                           .identity = identify(info, &search->record),
                                           .seen_at = linker_close_count()};
  search->name = strdup(info->dlpi_name);
  return 1;
}

static char *path_of_mapping(const struct module_segment *module) {
  uintptr_t page = getauxval(AT_PAGESZ);
  char link[80];
  (void)snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", module->start & -page,
                 (module->end + page - 1) & -page);
  char *path = calloc(PATH_MAX, 1);
  if (path && readlink(link, path, PATH_MAX - 1) > 0 && !access(path, F_OK)) return path;
  free(path);
  return NULL;
}

// realpath would allocate from glibc: see own_heap.c.
static char *real_path(const char *name) {
  char *path = malloc(PATH_MAX);
  if (path && realpath(name, path)) return path;
  free(path);
  return NULL;
}

static char *program_path(void) {
  // Where ld.so was run as the command, the process's executable is ld.so.
  char *path = real_path(getauxval(AT_BASE) ? "/proc/self/exe" : program_invocation_name);
  if (!path) path = real_path("/proc/thread-self/exe"); // main's thread has ended
  return path ?: strdup(program_invocation_name);
}

// A relative name is relative to where the program was when it loaded the module.
static char *absolute_path(const struct search *search) {
  const char *name = search->name;
  if (!*name) return program_path();
  if (*name == '/' || !strchr(name, '/')) return strdup(name);
  return path_of_mapping(&search->module) ?: real_path(name) ?: strdup(name);
}

static void add_module(struct search *search) {
  char *path = absolute_path(search);
  struct profile_module *record = &search->record;
  struct stat status;
  if (path && !stat(path, &status)) {
    record->file_size = (uint64_t)status.st_size;
    record->modified_unix_ns = status.st_mtim.tv_sec * 1000000000ULL + status.st_mtim.tv_nsec;
  }
  record->path = store_text(path);
  free(path);
  uint64_t key = hash_bytes(record, sizeof *record, 0);
  struct module_segment *kept = malloc(sizeof *kept);
  lock_take(&modules.lock);
  void *stored = map_get(&modules.records, key);
  if (!stored)
    map_put(&modules.records, key,
            stored = store_add(RECORD_MODULE, record, sizeof *record, NULL, 0));
  search->module.ref = store_ref(stored);
  if (kept && !map_get(&modules.loaded, search->module.start)) {
    *kept = search->module;
    if (map_put(&modules.loaded, kept->start, kept)) kept = NULL;
  }
  lock_drop(&modules.lock);
  free(kept);
}

// Frames that follow one another are often in one module.
static struct module_segment known_module_at(uintptr_t address) {
  lock_take(&modules.lock);
  if (!holds(&modules.latest, address))
    MAP_FOR_EACH (entry, &modules.loaded)
      if (holds(entry->value, address)) modules.latest = *(struct module_segment *)entry->value;
  struct module_segment found =
      holds(&modules.latest, address) ? modules.latest : (struct module_segment){0};
  lock_drop(&modules.lock);
  return found;
}

static void find_and_add(void *data) {
  struct search *search = data;
  linker_each_module(describe_if_around, search);
  if (search->name) add_module(search);
  free(search->name);
}

struct profile_frame modules_locate(const void *return_address) {
  uintptr_t inside_call = (uintptr_t)return_address - 1;
  struct search search = {.address = inside_call, .module = known_module_at(inside_call)};
  if (!search.module.end) with_stack_room(find_and_add, &search);
  return (struct profile_frame){.source = search.module.ref,
                                .address = (uintptr_t)return_address - search.module.bias};
}

static int mark_if_known(struct dl_phdr_info *info, size_t size, void *unloads) {
  (void)size;
  lock_take(&modules.lock);
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
    if (segment->p_type != PT_LOAD) continue;
    struct module_segment *module = map_get(&modules.loaded, info->dlpi_addr + segment->p_vaddr);
    if (module && module->seen_at < *(uint64_t *)unloads &&
        module->identity == identify(info, &(struct profile_module){0}))
      module->seen_at = *(uint64_t *)unloads;
  }
  lock_drop(&modules.lock);
  return 0;
}

static void forget_unloaded(void *unused) {
  (void)unused;
  uint64_t unloads = linker_close_count();
  linker_each_module(mark_if_known, &unloads);
  struct map still_loaded = {0};
  lock_take(&modules.lock);
  MAP_FOR_EACH (entry, &modules.loaded) {
    struct module_segment *module = entry->value;
    if (module->seen_at < unloads || !map_put(&still_loaded, module->start, module)) free(module);
  }
  modules.generation += still_loaded.count != modules.loaded.count;
  map_clear(&modules.loaded);
  modules.loaded = still_loaded;
  modules.latest = (struct module_segment){0};
  modules.unloads_checked = unloads;
  lock_drop(&modules.lock);
}

uint64_t modules_generation(void) {
  if (UNLIKELY(linker_close_count() != modules.unloads_checked))
    with_stack_room(forget_unloaded, NULL);
  return modules.generation;
}
