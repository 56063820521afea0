// A pool's allocated and reserved bytes over time.
#pragma once

#include "preload/process.h"
#include "report/format/pools.h"

// Kept apart from the record, which may be a scratch record that others write too.
struct pool_series {
  uint64_t start_tick, next_bucket_tick;
  uint32_t tick_shift, buckets_used;
};

struct pool_series pool_series_begin(void);

void pool_series_extend(struct pool_series *series, struct profile_pool *pool, uint64_t tick);

// After the pool's figures have changed.
static inline void pool_series_mark(struct pool_series *series, struct profile_pool *pool,
                                    uint64_t tick) {
  if (UNLIKELY(tick >= series->next_bucket_tick)) pool_series_extend(series, pool, tick);
  struct profile_pool_bucket *bucket = &pool->buckets[series->buckets_used - 1];
  bucket->last_bytes = pool->live_bytes;
  bucket->last_reserved_bytes = pool->reserved_bytes;
  if (pool->live_bytes > bucket->most_bytes) bucket->most_bytes = pool->live_bytes;
  if (pool->reserved_bytes > bucket->most_reserved_bytes)
    bucket->most_reserved_bytes = pool->reserved_bytes;
}
