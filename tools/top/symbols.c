#include "tools/top/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "report/support/hash.h"
#include "report/support/map.h"
#include "report/symbols/binaries.h"

struct cache {
  struct symbolizer symbolizer;
  struct symbolizer *binaries;
  struct arena arena;
  struct map modules; // copies, which keep their state
  struct map addresses;
};

static struct module *lasting_copy(struct cache *cache, const struct module *module) {
  uint64_t key = hash_pair(module->file_size, module->modified_unix_ns);
  key = hash_text(module->path, hash_bytes(module->build_id, sizeof module->build_id, key));
  struct module *copy = map_get(&cache->modules, key);
  if (copy) return copy;
  copy = arena_copy(&cache->arena, module, sizeof *module);
  copy->path = arena_printf(&cache->arena, "%s", module->path);
  if (!map_put(&cache->modules, key, copy)) out_of_memory();
  return copy;
}

struct resolved {
  size_t count;
  struct position positions[];
};

static const char *kept_text(struct cache *cache, const char *text) {
  return text ? arena_printf(&cache->arena, "%s", text) : NULL;
}

static size_t resolve(struct symbolizer *base, struct report *report, struct module *module,
                      uint64_t address, struct position positions[INLINE_LIMIT]) {
  struct cache *cache = (struct cache *)base;
  if (!module->state) module->state = lasting_copy(cache, module);
  uint64_t key = hash_pair((uintptr_t)module->state, address);
  struct resolved *known = map_get(&cache->addresses, key);
  if (!known) {
    size_t count =
        cache->binaries->resolve(cache->binaries, report, module->state, address, positions);
    known = arena_alloc(&cache->arena, sizeof *known + count * sizeof *positions);
    for (known->count = 0; known->count < count; known->count++) {
      const struct position *each = &positions[known->count];
      known->positions[known->count] = (struct position){kept_text(cache, each->function),
                                                         kept_text(cache, each->file), each->line};
    }
    if (!map_put(&cache->addresses, key, known)) out_of_memory();
  }
  memcpy(positions, known->positions, known->count * sizeof *positions);
  return known->count;
}

struct symbolizer *cached_symbolizer_create(void) {
  struct cache *cache = allocated(calloc(1, sizeof *cache));
  cache->symbolizer.resolve = resolve;
  cache->binaries = binaries_symbolizer_create();
  return &cache->symbolizer;
}

void cached_symbolizer_destroy(struct symbolizer *symbolizer) {
  struct cache *cache = (struct cache *)symbolizer;
  if (!cache) return;
  binaries_symbolizer_destroy(cache->binaries);
  map_clear(&cache->modules);
  map_clear(&cache->addresses);
  arena_clear(&cache->arena);
  free(cache);
}
