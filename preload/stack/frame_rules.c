#include "preload/stack/frame_rules.h"

#include "preload/route/linker.h"
#include "preload/stack/eh_frame.h"

enum { SET_BITS = 10, WAYS = 4, RULE_WORDS = 3 };

union rule_words {
  struct frame_rule rule;
  uint64_t words[RULE_WORDS];
};

_Static_assert(sizeof(struct frame_rule) == RULE_WORDS * sizeof(uint64_t), "a rule has grown");

// Threads share the cache with no lock. An entry that is half written fails its check.
static struct entry {
  _Atomic uint64_t check, words[RULE_WORDS];
} cache[1 << SET_BITS][WAYS] __attribute__((aligned(64)));

struct search {
  uintptr_t instruction;
  union rule_words found;
};

static const uint64_t odd_constants[] = {0x9e3779b97f4a7c15, 0xc2b2ae3d27d4eb4f, 0x165667b19e3779f9,
                                         0xd6e8feb86659fd93};

// The check includes the count of unloads, so an unload invalidates every entry.
static uint64_t check_of(uintptr_t instruction, const uint64_t *words, uint64_t unloads) {
  return instruction + words[0] * odd_constants[0] + words[1] * odd_constants[1] +
         words[2] * odd_constants[2] + unloads * odd_constants[3];
}

// The loader unloads nothing while this runs, so the module's table is read in place.
static int search_module(struct dl_phdr_info *module, size_t size, void *data) {
  (void)size;
  struct search *search = data;
  if (!linker_segment_at(module, search->instruction)) return 0;
  for (size_t i = 0; i < module->dlpi_phnum; i++) {
    const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
    if (segment->p_type == PT_GNU_EH_FRAME && segment->p_memsz)
      search->found.rule =
          eh_frame_rule((const uint8_t *)module->dlpi_addr + segment->p_vaddr, search->instruction);
  }
  return 1;
}

SLOW_PATH static struct frame_rule find_and_cache(struct entry *set, uintptr_t instruction,
                                                  uint64_t unloads) {
  static atomic_uint evictions;
  struct search search = {.instruction = instruction};
  linker_each_module(search_module, &search);
  size_t way = 0;
  while (way < WAYS && set[way].check) way++;
  // Not round-robin, or two stacks could evict each other's rules for ever.
  if (way == WAYS) way = (evictions++ * odd_constants[0] >> 32) % WAYS;
  for (size_t i = 0; i < RULE_WORDS; i++) set[way].words[i] = search.found.words[i];
  set[way].check = check_of(instruction, search.found.words, unloads);
  return search.found.rule;
}

struct frame_rule frame_rule_at(uintptr_t instruction) {
  struct entry *set = cache[instruction * odd_constants[0] >> (64 - SET_BITS)];
  uint64_t unloads = linker_close_count();
  for (const struct entry *entry = set; entry < set + WAYS; entry++) {
    union rule_words cached = {.words = {entry->words[0], entry->words[1], entry->words[2]}};
    if (entry->check == check_of(instruction, cached.words, unloads)) return cached.rule;
  }
  return find_and_cache(set, instruction, unloads);
}
