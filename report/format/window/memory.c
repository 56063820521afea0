// Subtracts the records of memory and of objects. What is live stays as it is at the window's end.
#include <string.h>

#include "report/format/evidence.h"
#include "report/format/pools.h"
#include "report/format/window/parts.h"

// The highest values in the buckets of a series, whatever else those hold.
struct maxima {
  const uint64_t *first;
  size_t stride, count; // the stride is in words
  unsigned shift;
};

#define MAXIMA(record, field)                                                                      \
  ((struct maxima){                                                                                \
      &(record)->buckets[0].field, sizeof *(record)->buckets / sizeof(uint64_t),                   \
      least((record)->buckets_used, sizeof(record)->buckets / sizeof *(record)->buckets),          \
      (record)->tick_shift & 63})

static uint64_t first_bucket(const struct window *window, unsigned shift) {
  return less(window->start_tick, window->later->header.start_tick) >> shift;
}

// The most that a series shows inside the window, or `edges` if that is more.
static uint64_t peak_in_series(struct window *window, struct maxima now, struct maxima before,
                               uint64_t edges) {
  uint64_t first = first_bucket(window, now.shift), peak = edges;
  for (uint64_t i = first + 1; i < now.count; i++) peak = most(peak, now.first[i * now.stride]);
  if (first >= now.count) return peak;
  // The first bucket also has time from before the window.
  uint64_t shared = now.first[first * now.stride], already = 0;
  for (size_t i = 0; i < before.count; i++)
    if (i >> less(now.shift, before.shift) == first)
      already = most(already, before.first[i * before.stride]);
  if (shared > already) peak = most(peak, shared);
  window->peaks_are_bounds |= shared > peak;
  return peak;
}

static void find_series(const struct profile *profile, struct profile_series *series) {
  profile_ref ref = 0;
  for (size_t i = 0; !ref && i < profile->record_count; i++)
    if (profile_type(profile, i) == RECORD_SERIES) ref = profile->records[i];
  PROFILE_READ(profile, ref, RECORD_SERIES, series);
}

void subtract_header_memory(struct window *window) {
  struct profile_usage *usage = &window->later->header.usage;
  const struct profile_usage *before = &window->earlier->header.usage;
  window->whole_run = *usage;
  window->has_new_peak = usage->peak_bytes > before->peak_bytes;
  if (!window->has_new_peak) {
    struct profile_series series, earlier_series;
    find_series(window->later, &series);
    find_series(window->earlier, &earlier_series);
    uint64_t edges = most(usage->live_bytes, before->live_bytes);
    usage->peak_bytes = peak_in_series(window, MAXIMA(&series, most_bytes),
                                       MAXIMA(&earlier_series, most_bytes), edges);
    window->peaks_are_bounds |= usage->peak_bytes > edges;
  }
  struct profile_usage whole_run = window->whole_run;
  subtract_usage(window, &whole_run, before);
  usage->device_peak_bytes = whole_run.device_peak_bytes;
}

// The peak of one API, device or kind of memory. Only the whole process has a series to find it in.
static uint64_t peak_of_part(struct window *window, uint64_t peak, uint64_t earlier_peak,
                             uint64_t live, uint64_t earlier_live) {
  if (peak > earlier_peak) return peak;
  bool is_everything = peak == window->whole_run.peak_bytes &&
                       live == window->whole_run.live_bytes &&
                       earlier_live == window->earlier->header.usage.live_bytes;
  if (is_everything) return window->later->header.usage.peak_bytes;
  window->peaks_are_bounds |= peak > most(live, earlier_live);
  return most(live, earlier_live);
}

void subtract_usage(struct window *window, struct profile_usage *now,
                    const struct profile_usage *before) {
  now->peak_bytes = peak_of_part(window, now->peak_bytes, before->peak_bytes, now->live_bytes,
                                 before->live_bytes);
  now->device_peak_bytes = peak_of_part(window, now->device_peak_bytes, before->device_peak_bytes,
                                        now->device_live_bytes, before->device_live_bytes);
}

bool subtract_api(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_api);
  subtract_usage(window, &now->usage, &before->usage);
  return true;
}

bool subtract_series(struct window *window, void *later, const void *earlier) {
  (void)earlier;
  struct profile_series *now = later;
  for (size_t i = 0; i < PROFILE_SERIES_BUCKETS; i++)
    now->buckets[i].most_bytes =
        least(now->buckets[i].most_bytes, window->later->header.usage.peak_bytes);
  return true;
}

// Takes the same amount off both, so that what is live stays. What was freed may become negative.
static void subtract_made(uint64_t *made, uint64_t *freed, uint64_t made_before) {
  made_before = least(made_before, *made);
  *made -= made_before;
  *freed -= made_before;
}

// Without these sums a reader could not tell how much was freed.
static void carry_into_window(struct window *window, profile_ref ref, uint64_t count,
                              uint64_t bytes) {
  struct profile_api api;
  if (!PROFILE_READ(window->later, ref, RECORD_API, &api)) return;
  api.carried_count += count;
  api.carried_bytes += bytes;
  window_put(window, ref, &api, sizeof api);
}

bool subtract_allocations(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_allocations);
  const struct profile_header *header = &window->later->header;
  uint64_t earlier_count = less(before->count, before->freed_count);
  uint64_t earlier_bytes = less(before->bytes, before->freed_bytes);
  if (!window->has_new_peak) {
    bool ends_fuller = header->usage.live_bytes >= window->earlier->header.usage.live_bytes;
    now->bytes_at_peak = ends_fuller ? less(now->bytes, now->freed_bytes) : earlier_bytes;
    now->peak_epoch = header->peak_epoch;
  }
  carry_into_window(window, now->api, earlier_count, earlier_bytes);
  subtract_made(&now->count, &now->freed_count, before->count);
  subtract_made(&now->bytes, &now->freed_bytes, before->bytes);
  SUBTRACT(allocate_ticks), SUBTRACT(free_ticks);
  now->most_live_count = least(now->most_live_count, earlier_count + now->count);
  now->most_live_bytes = least(now->most_live_bytes, earlier_bytes + now->bytes);
  now->first_tick = most(now->first_tick, window->start_tick);
  window->has_allocations |= now->count;
  return true;
}

bool subtract_objects(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_objects);
  subtract_made(&now->made, &now->ended, before->made);
  return true;
}

bool subtract_growth(struct window *window, void *later, const void *earlier) {
  (void)earlier;
  struct profile_growth *now = later;
  size_t used = least(now->points_used, PROFILE_GROWTH_POINTS);
  now->points_used = 0;
  for (size_t i = 0; i < used; i++) {
    struct profile_growth_point point = now->points[i];
    point.launches = less(point.launches, window->launches_before);
    if (point.tick >= window->start_tick) now->points[now->points_used++] = point;
  }
  return now->points_used;
}

bool subtract_pool(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_pool);
  SUBTRACT(allocations), SUBTRACT(bytes);
  window->has_allocations |= now->allocations;
  if (now->peak_bytes <= before->peak_bytes) {
    uint64_t edges = most(now->live_bytes, before->live_bytes);
    now->peak_bytes =
        peak_in_series(window, MAXIMA(now, most_bytes), MAXIMA(before, most_bytes), edges);
    window->peaks_are_bounds |= now->peak_bytes > edges;
  }
  if (now->peak_reserved_bytes <= before->peak_reserved_bytes) {
    now->grower = 0;
    now->peak_reserved_bytes = peak_in_series(window, MAXIMA(now, most_reserved_bytes),
                                              MAXIMA(before, most_reserved_bytes),
                                              most(now->reserved_bytes, before->reserved_bytes));
  }
  for (struct profile_pool_bucket *each = now->buckets; each < now->buckets + PROFILE_POOL_BUCKETS;
       each++) {
    each->most_bytes = least(each->most_bytes, now->peak_bytes);
    each->most_reserved_bytes = least(each->most_reserved_bytes, now->peak_reserved_bytes);
  }
  return true;
}

bool subtract_pooled(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_pooled);
  // The pool's record comes before this one, so it has been subtracted already.
  struct profile_pool pool, earlier_pool;
  PROFILE_READ(window->later, now->pool, RECORD_POOL, &pool);
  PROFILE_READ(window->earlier, now->pool, RECORD_POOL, &earlier_pool);
  if (pool.peak_bytes <= earlier_pool.peak_bytes) {
    const struct profile_pooled *fuller = pool.live_bytes >= earlier_pool.live_bytes ? now : before;
    now->bytes_at_peak = less(fuller->bytes, fuller->freed_bytes);
    now->peak_epoch = pool.peak_epoch;
  }
  subtract_made(&now->count, &now->freed_count, before->count);
  subtract_made(&now->bytes, &now->freed_bytes, before->bytes);
  return true;
}

bool subtract_pool_failure(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_pool_failure);
  struct profile_pool earlier_pool;
  PROFILE_READ(window->earlier, now->pool, RECORD_POOL, &earlier_pool);
  now->allocations = less(now->allocations, earlier_pool.allocations);
  SUBTRACT(count);
  return now->count;
}
