// Finds a live object's row by its handle, without a lock and in fixed space. It is a
// set-associative cache: an entry is one word, a set is one cache line, and a full set forgets an
// entry.
#pragma once

#include "preload/process.h"

enum {
  OBJECT_SETS = 1 << 14,
  OBJECT_WAYS = 8,
  // An entry, from its lowest bit: references, its row, and a tag.
  OBJECT_REFERENCES = (1 << 12) - 1, // the count saturates here
  OBJECT_ROW_SHIFT = 12,
  OBJECT_ROW_LIMIT = 1 << 16,
  OBJECT_TAG_SHIFT = 28,
};

typedef _Atomic uint64_t object_set[OBJECT_WAYS];

// Where a handle's entry may be.
struct object_key {
  _Atomic uint64_t *set;
  uint64_t tag; // never 0
};

static inline struct object_key object_key(object_set *table, uint64_t hash) {
  return (struct object_key){table[hash % OBJECT_SETS], hash >> OBJECT_TAG_SHIFT | 1};
}

// Returns the entry that was evicted, or 0. With `replace`, an entry with the same tag is evicted
// first. `is_alone` says that no other thread adds, so that a free entry stays free.
static inline uint64_t object_table_add(struct object_key key, uint64_t entry, bool replace,
                                        bool is_alone, unsigned victim) {
  entry |= key.tag << OBJECT_TAG_SHIFT;
  unsigned way = OBJECT_WAYS;
#pragma GCC unroll 8
  for (int i = OBJECT_WAYS - 1; i >= 0; i--) {
    uint64_t seen = atomic_load_explicit(&key.set[i], memory_order_relaxed);
    if (UNLIKELY(seen >> OBJECT_TAG_SHIFT == key.tag) && replace)
      return atomic_exchange(&key.set[i], entry);
    way = seen ? way : (unsigned)i;
  }
  if (way == OBJECT_WAYS) return atomic_exchange(&key.set[victim % OBJECT_WAYS], entry);
  if (!is_alone) return atomic_exchange(&key.set[way], entry);
  atomic_store_explicit(&key.set[way], entry, memory_order_release);
  return 0;
}

// Adds 1 or -1 to the references, and removes the entry when none is left. Returns the entry as it
// was before, or 0 if there is none.
static inline uint64_t object_table_count(struct object_key key, int change) {
  for (unsigned i = 0; i < OBJECT_WAYS; i++) {
    uint64_t seen = atomic_load_explicit(&key.set[i], memory_order_acquire);
    while (seen >> OBJECT_TAG_SHIFT == key.tag) {
      uint64_t next = (seen + change) & OBJECT_REFERENCES ? seen + change : 0;
      if ((seen & OBJECT_REFERENCES) == OBJECT_REFERENCES ||
          atomic_compare_exchange_weak(&key.set[i], &seen, next))
        return seen;
    }
  }
  return 0;
}
