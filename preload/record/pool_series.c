#include "preload/record/pool_series.h"

#include <sys/param.h>

#include "preload/store/store.h"

enum { FIRST_TICK_SHIFT = 16 };

struct pool_series pool_series_begin(void) {
  return (struct pool_series){store_header()->start_tick, .tick_shift = FIRST_TICK_SHIFT};
}

static void halve(struct pool_series *series, struct profile_pool_bucket *buckets) {
  for (uint32_t from = 0; from < series->buckets_used; from += 2) {
    struct profile_pool_bucket early = buckets[from];
    struct profile_pool_bucket late = buckets[MIN(from + 1, series->buckets_used - 1)];
    late.most_bytes = MAX(early.most_bytes, late.most_bytes);
    late.most_reserved_bytes = MAX(early.most_reserved_bytes, late.most_reserved_bytes);
    buckets[from / 2] = late;
  }
  series->buckets_used = (series->buckets_used + 1) / 2;
  series->tick_shift++;
}

SLOW_PATH void pool_series_extend(struct pool_series *series, struct profile_pool *pool,
                                  uint64_t tick) {
  uint64_t elapsed = tick > series->start_tick ? tick - series->start_tick : 0;
  while (elapsed >> series->tick_shift >= PROFILE_POOL_BUCKETS) halve(series, pool->buckets);
  struct profile_pool_bucket level = {0};
  if (series->buckets_used) level = pool->buckets[series->buckets_used - 1];
  level.most_bytes = level.last_bytes;
  level.most_reserved_bytes = level.last_reserved_bytes;
  while (series->buckets_used <= elapsed >> series->tick_shift)
    pool->buckets[series->buckets_used++] = level;
  series->next_bucket_tick =
      series->start_tick + ((uint64_t)series->buckets_used << series->tick_shift);
  pool->tick_shift = series->tick_shift;
  pool->buckets_used = series->buckets_used;
}
