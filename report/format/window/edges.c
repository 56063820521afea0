// A call's time is counted when it returns, and a device's idle time when the idling ends. Where
// either was under way as the window opened, the part from before is subtracted here.
#include "report/format/collectives.h"
#include "report/format/window/parts.h"

#define PUT(window, ref, record) window_put(window, ref, record, sizeof *(record))

// Returns what could not be taken.
static uint64_t take(uint64_t *from, uint64_t amount) {
  uint64_t taken = least(*from, amount);
  *from -= taken;
  return amount - taken;
}

// A site of `function` with enough time to hold the call, preferring a site with the call's stack.
static profile_ref site_of_call(const struct profile *profile, profile_ref function,
                                profile_ref stack, uint64_t ticks) {
  profile_ref best = 0;
  uint64_t best_rank = 0;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_site site;
    if (profile_type(profile, i) != RECORD_SITE) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_SITE, &site);
    uint64_t rank = site.ticks | (uint64_t)(site.stack == stack) << 63;
    if (site.function == function && site.ticks >= ticks && rank > best_rank)
      best = profile->records[i], best_rank = rank;
  }
  return best;
}

static void trim_counter(struct window *window, const struct profile_calls *call,
                         enum profile_counter counter, uint64_t ticks) {
  const struct profile *profile = window->later;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_counters row;
    if (profile_type(profile, i) != RECORD_COUNTERS) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_COUNTERS, &row);
    if (row.api != call->api || row.thread != call->thread) continue;
    take(&row.value[counter], ticks);
    PUT(window, profile->records[i], &row);
  }
}

// True if the call was one that allocated.
static bool trim_allocation(struct window *window, const struct profile_calls *call,
                            uint64_t ticks) {
  const struct profile *profile = window->later;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_allocations row;
    if (profile_type(profile, i) != RECORD_ALLOCATIONS) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_ALLOCATIONS, &row);
    if (row.function != call->name || row.allocate_ticks < ticks) continue;
    row.allocate_ticks -= ticks;
    PUT(window, profile->records[i], &row);
    trim_counter(window, call, COUNTER_ALLOCATE_TICKS, ticks);
    return true;
  }
  return false;
}

static void trim_free(struct window *window, profile_ref ref, uint64_t ticks) {
  struct profile_allocations row;
  if (!PROFILE_READ(window->later, ref, RECORD_ALLOCATIONS, &row)) return;
  take(&row.free_ticks, ticks);
  PUT(window, ref, &row);
}

static void trim_collective(struct window *window, profile_ref calls, uint64_t ticks) {
  const struct profile *profile = window->later;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_collective_calls row;
    if (profile_type(profile, i) != RECORD_COLLECTIVE_CALLS) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_COLLECTIVE_CALLS, &row);
    if (row.calls != calls) continue;
    take(&row.ticks, ticks);
    PUT(window, profile->records[i], &row);
  }
}

static void trim_site(struct window *window, const struct profile_calls *call, profile_ref ref,
                      struct profile_thread *thread, uint64_t ticks) {
  static const struct {
    enum time_cause cause;
    enum profile_counter counter;
  } booked[SITE_KIND_COUNT] = {
      [SITE_LAUNCH] = {CAUSE_COUNT, COUNTER_COUNT},
      [SITE_TRANSFER] = {CAUSE_COPYING, COUNTER_TRANSFER_TICKS},
      [SITE_WAIT] = {CAUSE_WAITING, COUNTER_WAIT_TICKS},
      [SITE_COMPILE] = {CAUSE_COMPILING, COUNTER_COMPILE_TICKS},
      [SITE_FREE] = {CAUSE_ALLOCATING, COUNTER_FREE_TICKS},
      [SITE_OTHER] = {CAUSE_COUNT, COUNTER_COUNT},
      [SITE_COMMUNICATION] = {CAUSE_COMMUNICATING, COUNTER_COUNT},
  };
  struct profile_site site;
  if (!PROFILE_READ(window->later, ref, RECORD_SITE, &site) || site.kind >= SITE_KIND_COUNT) return;
  site.ticks -= ticks;
  uint64_t own_ticks = take(&site.waiting_ticks, ticks); // a call waits first, and then works
  PUT(window, ref, &site);
  take(&thread->ticks[CAUSE_WAITING], ticks - own_ticks);
  if (booked[site.kind].cause < CAUSE_COUNT)
    take(&thread->ticks[booked[site.kind].cause], own_ticks);
  if (booked[site.kind].counter < COUNTER_COUNT)
    trim_counter(window, call, booked[site.kind].counter, ticks);
  if (site.traits & SITE_BLOCKING) trim_counter(window, call, COUNTER_BLOCKING_COPY_TICKS, ticks);
}

static void trim_call(struct window *window, profile_ref ref) {
  struct profile_thread before, now;
  struct profile_calls call;
  if (!PROFILE_READ(window->earlier, ref, RECORD_THREAD, &before) ||
      !PROFILE_READ(window->later, ref, RECORD_THREAD, &now) ||
      !PROFILE_READ(window->later, before.call, RECORD_CALLS, &call) ||
      (now.call && now.call_start_tick == before.call_start_tick))
    return;
  uint64_t ticks = less(window->start_tick, before.call_start_tick);
  take(&call.ticks, ticks);
  PUT(window, before.call, &call);
  take(&now.call_ticks, ticks);
  trim_free(window, before.freeing, ticks);
  trim_collective(window, before.call, ticks);
  profile_ref site = site_of_call(window->later, call.name, before.call_stack, ticks);
  if (trim_allocation(window, &call, ticks))
    take(&now.ticks[CAUSE_ALLOCATING], ticks);
  else if (site)
    trim_site(window, &call, site, &now, ticks);
  else if (before.call_stack && before.call_cause < CAUSE_COUNT)
    take(&now.ticks[before.call_cause], ticks);
  PUT(window, ref, &now);
}

// For how long the process had had nothing submitted or running when the window opened.
static uint64_t quiet_ns_before(const struct window *window) {
  const struct profile *profile = window->earlier;
  uint64_t last_tick = 0;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_history history;
    if (profile_type(profile, i) != RECORD_HISTORY) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_HISTORY, &history);
    for (size_t step = 0; step < PROFILE_HISTORY_BUCKETS; step++)
      last_tick = most(last_tick, history.buckets[step].last_tick);
  }
  double ns = profile_ticks_ms(profile, less(window->start_tick, last_tick)) * 1e6;
  return last_tick && ns < 0x1p63 ? (uint64_t)ns : 0;
}

static profile_ref most_idle_site(const struct profile *profile) {
  profile_ref best = 0;
  int64_t best_ns = 0;
  for (size_t i = 0; i < profile->record_count; i++) {
    struct profile_site site;
    if (profile_type(profile, i) != RECORD_SITE) continue;
    PROFILE_READ(profile, profile->records[i], RECORD_SITE, &site);
    if ((int64_t)site.idle_ns > best_ns)
      best = profile->records[i], best_ns = (int64_t)site.idle_ns;
  }
  return best;
}

static void trim_idle(struct window *window, profile_ref ref) {
  struct profile_device before, now;
  if (!PROFILE_READ(window->earlier, ref, RECORD_DEVICE, &before) || !before.last_end_ns ||
      !PROFILE_READ(window->later, ref, RECORD_DEVICE, &now) || !now.last_end_ns)
    return;
  uint64_t ns = least(quiet_ns_before(window), now.idle_ns);
  profile_ref charged = most_idle_site(window->later);
  for (int i = 0; i < PROFILE_IDLE_STRETCHES; i++) {
    struct profile_idle *idle = &now.longest_idle[i];
    if (idle->start_ns != before.last_end_ns) continue;
    ns = least(ns, less(idle->end_ns, idle->start_ns));
    idle->start_ns += ns;
    idle->queued_ns = least(idle->queued_ns, less(idle->end_ns, idle->start_ns));
    idle->build_ns = least(idle->build_ns, less(idle->end_ns, idle->start_ns) - idle->queued_ns);
    charged = idle->site_after;
  }
  now.idle_ns -= ns;
  now.first_start_ns += ns;
  PUT(window, ref, &now);
  struct profile_site site;
  if (!PROFILE_READ(window->later, charged, RECORD_SITE, &site)) return;
  take(&site.idle_ns, ns), take(&site.late_ns, ns);
  site.longest_idle_ns = least(site.longest_idle_ns, site.late_ns);
  PUT(window, charged, &site);
}

void trim_edges(struct window *window) {
  const struct profile *profile = window->later;
  for (size_t i = 0; i < profile->record_count; i++) {
    enum profile_record_type type = profile_type(profile, i);
    if (type == RECORD_THREAD) trim_call(window, profile->records[i]);
    if (type == RECORD_DEVICE) trim_idle(window, profile->records[i]);
  }
}
