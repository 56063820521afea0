// A freed code object's address is soon reused, as are the addresses of its names and its line
// table, and nothing tells us. So a cached place holds a copy of every byte that it was worked out
// from, and is used only while the code object still has the same bytes.

#include "preload/python/places.h"

#include <stdlib.h>
#include <string.h>

#include "preload/python/line_table.h"
#include "preload/python/strings.h"
#include "preload/record/gaps.h"
#include "preload/store/store.h"
#include "report/model/stack.h"
#include "report/support/hash.h"

enum { CACHE_BYTES = 4 << 20, SCRIPT_LIMIT = 100000 };

struct origin {
  struct python_string function, file;
  struct line_table table;
};

struct known_place {
  struct python_place place;
  uint64_t checked_in_walk;
  struct origin origin; // points into `copies`; the table ends where the line was found
  char copies[];
};

const struct python_place place_left_out = {.identity = 1, .function = "..."};

static PER_PROCESS struct {
  struct lock lock;
  struct map by_names;
} scripts;

static struct origin origin_of(const struct python_layout *layout, const void *code) {
  const void *table = FIELD(void *, code, layout->code.line_table);
  return (struct origin){python_string(layout, FIELD(void *, code, layout->code.name)),
                         python_string(layout, FIELD(void *, code, layout->code.file)),
                         {&FIELD(uint8_t, table, BYTES_DATA), FIELD(size_t, table, OBJECT_LENGTH),
                          FIELD(int32_t, code, layout->code.first_line),
                          layout->has_column_tables}};
}

bool place_is_current(const struct python_place *place, const struct python_layout *layout,
                      const void *code) {
  const struct known_place *known = (const struct known_place *)place;
  const struct origin *then = &known->origin;
  const void *table = FIELD(void *, code, layout->code.line_table);
  size_t size = FIELD(size_t, table, OBJECT_LENGTH);
  // Where there was no line, a longer table might have one.
  return (known->place.line ? size >= then->table.size : size == then->table.size) &&
         FIELD(int32_t, code, layout->code.first_line) == then->table.first_line &&
         !memcmp(&FIELD(uint8_t, table, BYTES_DATA), then->table.bytes, then->table.size) &&
         python_string_equals(layout, FIELD(void *, code, layout->code.name), &then->function) &&
         python_string_equals(layout, FIELD(void *, code, layout->code.file), &then->file);
}

static const void *copy_to(char **end, const void *bytes, size_t size) {
  const void *copy = memcpy(*end, bytes, size);
  *end += size;
  return copy;
}

static const char *encode_to(char **end, struct python_string string) {
  char *text = *end;
  *end = python_string_encode(string, text);
  return text;
}

static struct known_place *work_out(struct place_cache *cache, struct origin origin,
                                    size_t instruction) {
  struct table_answer answer = line_table_find(origin.table, instruction);
  if (answer.line) origin.table.size = answer.bytes_read;
  size_t names = origin.function.size + origin.file.size;
  size_t size = sizeof(struct known_place) + origin.table.size + names +
                python_string_room(origin.function) + python_string_room(origin.file);
  struct known_place *known = malloc(size);
  if (!known) return NULL;
  cache->bytes += size;
  char *end = known->copies;
  origin.function.bytes = copy_to(&end, origin.function.bytes, origin.function.size);
  origin.file.bytes = copy_to(&end, origin.file.bytes, origin.file.size);
  origin.table.bytes = copy_to(&end, origin.table.bytes, origin.table.size);
  known->origin = origin;
  struct python_place *place = &known->place;
  place->function = encode_to(&end, origin.function);
  place->file = encode_to(&end, origin.file);
  place->line = answer.line;
  place->identity = hash_text(place->function, hash_text(place->file, place->line));
  place->is_installed = path_is_installed(place->file);
  place->is_top_level = !strcmp(place->function, "<module>");
  return known;
}

OUT_OF_LINE static struct known_place *remember(struct place_cache *cache,
                                                const struct python_layout *layout,
                                                const void *code, size_t instruction,
                                                uint64_t key) {
  struct known_place *stale = map_remove(&cache->by_instruction, key);
  cache->evictions += stale != NULL;
  free(stale);
  struct known_place *known = work_out(cache, origin_of(layout, code), instruction);
  if (known && map_put(&cache->by_instruction, key, known)) return known;
  free(known);
  gap_out_of_memory();
  return NULL;
}

const struct python_place *place_of(struct place_cache *cache, const struct python_layout *layout,
                                    const void *code, size_t instruction) {
  uint64_t key = hash_pair((uintptr_t)code, instruction);
  struct known_place *known = map_get(&cache->by_instruction, key);
  bool is_current = known && (known->checked_in_walk == cache->walk ||
                              place_is_current(&known->place, layout, code));
  if (UNLIKELY(!is_current) && !(known = remember(cache, layout, code, instruction, key)))
    return NULL;
  known->checked_in_walk = cache->walk;
  return &known->place;
}

void places_begin_walk(struct place_cache *cache) {
  cache->walk++;
  if (LIKELY(cache->bytes < CACHE_BYTES)) return;
  MAP_FOR_EACH (entry, &cache->by_instruction) free(entry->value);
  map_clear(&cache->by_instruction);
  cache->bytes = 0;
  cache->evictions++;
}

struct profile_frame place_store(const struct python_place *place) {
  uint64_t key = hash_text(place->function, place->file ? hash_text(place->file, 0) : 0);
  lock_take(&scripts.lock);
  void *record = map_get(&scripts.by_names, key);
  bool has_room = scripts.by_names.count < SCRIPT_LIMIT && store_has_room_for_detail();
  if (!record && (has_room || place == &place_left_out)) {
    record = STORE_ADD(RECORD_SCRIPT, profile_script, .function = store_text(place->function),
                       .file = store_text(place->file));
    map_put(&scripts.by_names, key, record);
  }
  lock_drop(&scripts.lock);
  if (record) return (struct profile_frame){.source = store_ref(record), .line = place->line};
  GAP_RECORD_ONCE("too_many_python_functions",
                  "the table of Python functions is full (%d at most); later ones are shown as ...",
                  SCRIPT_LIMIT);
  return place_store(&place_left_out);
}
