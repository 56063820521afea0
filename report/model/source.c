// Look-ups that every kind of record needs.
#include "report/model/source.h"

#include <string.h>

#include "report/symbols/demangle.h"

enum { SHORT_TEXT_LIMIT = 4096, KERNEL_NAME_LIMIT = 256 << 10 };

void index_put(struct map *map, uint64_t key, void *row) {
  if (!map_put(map, key, row)) out_of_memory();
}

void *row_for(struct report *report, enum index index, uint64_t key, size_t size, bool *is_new) {
  struct map *map = &report->merge->indexes[index];
  void *row = map_get(map, key);
  *is_new = !row;
  if (!row) index_put(map, key, row = arena_alloc(&report->arena, size));
  return row;
}

const char *intern(struct report *report, const char *bytes, size_t length) {
  if (!bytes) return NULL;
  length = strnlen(bytes, length);
  bool is_new;
  char *text = row_for(report, INDEX_TEXTS, hash_bytes(bytes, length, 0), length + 1, &is_new);
  return is_new ? memcpy(text, bytes, length) : text;
}

void **source_slot(struct source *source, profile_ref ref, enum profile_record_type type) {
  size_t index = profile_index(source->profile, ref);
  if (index == source->profile->record_count || profile_type(source->profile, index) != type)
    return NULL;
  return &source->known[index];
}

static const char *text_up_to(struct source *source, profile_ref ref, size_t limit) {
  size_t length;
  const char *bytes = profile_text(source->profile, ref, &length);
  return bytes ? intern(source->report, bytes, length < limit ? length : limit) : NULL;
}

// Many rows can name one text, so a limit on its length keeps the outputs in proportion.
const char *source_text(struct source *source, profile_ref ref, const char *otherwise) {
  void **slot = source_slot(source, ref, RECORD_TEXT);
  if (!slot) return intern(source->report, otherwise, SHORT_TEXT_LIMIT);
  if (!*slot) *slot = (void *)text_up_to(source, ref, SHORT_TEXT_LIMIT);
  return *slot;
}

const char *source_kernel_name(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  const char *mangled = text_up_to(source, ref, KERNEL_NAME_LIMIT);
  if (!mangled) return source_text(source, 0, "(unknown)");
  bool is_new;
  const char **name = row_for(report, INDEX_KERNEL_NAMES, KEY(ID(mangled)), sizeof *name, &is_new);
  if (is_new) {
    struct arena scratch = {0};
    *name = intern(report, demangle(&scratch, mangled, true), KERNEL_NAME_LIMIT);
    arena_clear(&scratch);
  }
  return *name;
}

struct source_api *source_api(struct source *source, profile_ref ref) {
  void **slot = source_slot(source, ref, RECORD_API);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_api record;
  PROFILE_READ(source->profile, ref, RECORD_API, &record);
  struct source_api *api = *slot = arena_alloc(&source->scratch, sizeof *api);
  api->name = source_text(source, record.name, "unknown");
  api->runtime_modules = source_text(source, record.runtime_modules, "");
  api->runtime_functions = source_text(source, record.runtime_functions, "");
  api->pool_keepers = source_text(source, record.pool_keepers, "");
  api->totals.carried_count = record.carried_count;
  api->totals.carried_bytes = record.carried_bytes;
  api->totals.peak_bytes = record.usage.peak_bytes;
  api->totals.device_peak_bytes = record.usage.device_peak_bytes;
  LIST_ADD(&source->scratch, source->apis, api);
  return api;
}
