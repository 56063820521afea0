// Subtracts the records of calls, commands and time.
#include <string.h>

#include "report/format/collectives.h"
#include "report/format/durations.h"
#include "report/format/evidence.h"
#include "report/format/host_samples.h"
#include "report/format/pools.h"
#include "report/format/window/parts.h"

bool subtract_calls(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_calls);
  SUBTRACT(count), SUBTRACT(errors), SUBTRACT(ticks);
  return true;
}

bool subtract_counters(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_counters);
  for (int i = 0; i < COUNTER_COUNT; i++) SUBTRACT(value[i]);
  return true;
}

static void subtract_sample(struct profile_sample *now, const struct profile_sample *before) {
  now->stands_for -= before->stands_for;
  now->ns -= before->ns;
}

// The durations record comes after its work's, so it has not been subtracted yet.
static bool durations_grew(const struct window *window, profile_ref ref) {
  struct profile_durations now, before;
  PROFILE_READ(window->later, ref, RECORD_DURATIONS, &now);
  PROFILE_READ(window->earlier, ref, RECORD_DURATIONS, &before);
  return memcmp(now.counts, before.counts, sizeof now.counts);
}

// min_ns and max_ns stay as bounds for the quantiles; the model does not show them for a window.
bool subtract_work(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_work);
  SUBTRACT(submitted), SUBTRACT(bytes), SUBTRACT(completed), SUBTRACT(skipped);
  SUBTRACT(timed), SUBTRACT(timed_bytes), SUBTRACT(ns), SUBTRACT(moved_bytes);
  subtract_sample(&now->sample, &before->sample);
  if (before->has_first) now->has_first = 0, now->first_ns = 0;
  if (!durations_grew(window, now->durations)) now->durations = 0;
  return true;
}

bool subtract_submissions(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_submissions);
  SUBTRACT(submitted), SUBTRACT(bytes), SUBTRACT(skipped);
  return true;
}

bool subtract_durations(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_durations);
  unsigned halvings = (unsigned)least(less(now->shift, before->shift), 16);
  for (int i = 0; i < DURATION_BUCKETS; i++)
    now->counts[i] = (uint16_t)less(now->counts[i], before->counts[i] >> halvings);
  return true;
}

bool subtract_site(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_site);
  SUBTRACT(count), SUBTRACT(samples), SUBTRACT(bytes), SUBTRACT(ticks), SUBTRACT(waiting_ticks);
  SUBTRACT(timed), SUBTRACT(device_ns), SUBTRACT(skipped);
  subtract_sample(&now->sample, &before->sample);
  // These can also fall.
  now->waiting_correction =
      (int64_t)((uint64_t)now->waiting_correction - (uint64_t)before->waiting_correction);
  now->idle_ns -= before->idle_ns;
  now->late_ns -= before->late_ns;
  now->sampled_idle_ns -= before->sampled_idle_ns;
  now->sampled_late_ns -= before->sampled_late_ns;
  if (now->longest_idle_ns == before->longest_idle_ns) now->longest_idle_ns = now->before = 0;
  return true;
}

bool subtract_failure(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_failure);
  SUBTRACT(count), SUBTRACT(ticks);
  return now->count;
}

bool subtract_range(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_range);
  SUBTRACT(count), SUBTRACT(ticks), SUBTRACT(device_ns);
  SUBTRACT(kernel_submissions), SUBTRACT(bytes_transferred), SUBTRACT(bytes_allocated);
  return true;
}

bool subtract_thread(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_thread);
  SUBTRACT(call_ticks), SUBTRACT(submissions), SUBTRACT(earlier_threads), SUBTRACT(earlier_ticks);
  for (int cause = 0; cause < CAUSE_COUNT; cause++) SUBTRACT(ticks[cause]);
  now->waiting_correction =
      (int64_t)((uint64_t)now->waiting_correction - (uint64_t)before->waiting_correction);
  if (before->record.type && now->earlier_threads) {
    // The thread that had the record when the window opened has ended since, and its whole life was
    // added.
    uint64_t start = before->start_tick ?: window->later->header.start_tick;
    now->earlier_ticks =
        less(now->earlier_ticks, less(before->end_tick ?: window->start_tick, start));
    now->earlier_threads -= before->end_tick != 0;
  }
  return !now->end_tick || now->end_tick > window->start_tick;
}

bool subtract_device(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_device);
  subtract_usage(window, &now->usage, &before->usage);
  SUBTRACT(busy_ns), SUBTRACT(active_ns), SUBTRACT(idle_ns);
  SUBTRACT(sampled_kernel_ns), SUBTRACT(sampled_busy_ns);
  SUBTRACT(sampled_command_ns), SUBTRACT(sampled_active_ns);
  SUBTRACT(lone_kernel_ns), SUBTRACT(lone_command_ns);
  if (before->last_end_ns) now->first_start_ns = before->last_end_ns;
  if (now->last_end_ns == before->last_end_ns) now->first_start_ns = now->last_end_ns = 0;
  for (int i = 0; i < PROFILE_IDLE_STRETCHES; i++)
    if (now->longest_idle[i].start_ns < before->last_end_ns)
      now->longest_idle[i] = (struct profile_idle){0};
  if (before->clock_max_mhz) now->clock_min_mhz = now->clock_max_mhz = 0;
  now->throttle_reasons &= ~before->throttle_reasons;
  return true;
}

bool subtract_history(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_history);
  if (!now->step_ticks) return true;
  uint64_t merged = before->step_ticks ? most(now->step_ticks / before->step_ticks, 1) : 1;
  for (size_t i = 0; i < PROFILE_HISTORY_BUCKETS; i++)
    for (int column = 0; column < HISTORY_COLUMNS; column++) {
      uint64_t *value = &now->buckets[i / merged].value[column];
      *value = less(*value, before->buckets[i].value[column]);
    }
  // What is left in earlier steps was counted late: long calls, and commands that were running.
  uint64_t first = less(window->start_tick, window->later->header.start_tick) / now->step_ticks;
  for (size_t i = 0; i <= first && i < PROFILE_HISTORY_BUCKETS; i++) {
    struct profile_bucket *bucket = &now->buckets[i];
    if (i < first) memset(bucket->value, 0, sizeof bucket->value);
    if (bucket->last_tick < window->start_tick)
      bucket->first_tick = bucket->last_tick = 0;
    else
      bucket->first_tick = most(bucket->first_tick, window->start_tick);
  }
  now->latest_tick = most(now->latest_tick, window->start_tick);
  return true;
}

bool subtract_clue(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_clue);
  struct profile_calls calls;
  switch (now->kind) {
  case CLUE_AFTERMATH:
    PROFILE_READ(window->earlier, now->aftermath.calls, RECORD_CALLS, &calls);
    now->aftermath.successes = less(now->aftermath.successes, less(calls.count, calls.errors));
    now->aftermath.launches = less(now->aftermath.launches, window->launches_before);
    return true;
  case CLUE_VARIANT_BUILDS:
  case CLUE_NO_NATIVE_CODE: SUBTRACT(count), SUBTRACT(builds.ticks); return true;
  case CLUE_ROUND_TRIPS:
    SUBTRACT(count), SUBTRACT(round_trips.checked), SUBTRACT(round_trips.unchanged);
    return true;
  case CLUE_AFTER_WAIT: SUBTRACT(count), SUBTRACT(after_wait.overlap_ticks); return true;
  case CLUE_CONTEXT: return !before->record.type; // an old context may have been used earlier
  case CLUE_BUILD_LOG:
  case CLUE_LISTED_NO_GPU:
  case CLUE_GPU_NOT_FOUND:
  case CLUE_HOST_GPUS:
  case CLUE_USER_EVENT: return true;
  default: window->lacks_records = true; return false;
  }
}

// The step that ended last before the window takes the place of the warm-up.
bool subtract_steps(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_steps);
  if (!before->count) return true;
  now->first = before->count > 1 ? before->last : before->first;
  now->count = less(now->count, before->count - 1);
  return now->count > 1;
}

bool subtract_host_samples(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_host_samples);
  SUBTRACT(ticks);
  return true;
}

bool subtract_latest_sample(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_latest_sample);
  SUBTRACT(dropped), SUBTRACT(cost_ns);
  // The count's last bit says which sighting is the latest, and 0 that there is none.
  now->count = less(now->count, less(before->count, 1) & ~1ULL);
  return true;
}

bool subtract_collective_calls(struct window *window, void *later, const void *earlier) {
  RECORDS(profile_collective_calls);
  SUBTRACT(count), SUBTRACT(bytes), SUBTRACT(ticks);
  return true;
}
