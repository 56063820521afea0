// Without the wait, the host would queue the next launch while the device still works. That fills
// the device's idle time before that launch, but cannot gain more than the time spent waiting.
#include "report/findings/overlap.h"

#include "report/support/numbers.h"

// Any longer from a launch to its start, and the driver was compiling.
static const double longest_latency_ms = 0.2;

static double idle_after_ms(const struct clue_row *clue) {
  const struct site_row *launch = clue->after_wait.launch;
  if (!launch || isnan(launch->times.idle_before_ms) || launch->count < 2) return 0;
  const struct line_times *times = &launch->times;
  double count = (double)launch->count;
  // One long stretch is a change of phase, which no queue can cover.
  double late_ms = larger(times->late_ms - launch->longest_late_ms, 0) * count / (count - 1);
  double latency_ms =
      smaller(times->idle_before_ms - times->late_ms, longest_latency_ms * (double)clue->count);
  // Launches that follow no wait have little idle time before them, so those after a wait get more
  // than their share.
  return (late_ms + latency_ms) * smaller(4 * (double)clue->count / count, 1);
}

struct map overlaps_by_site(struct report *report) {
  struct map overlaps = {0};
  LIST_EACH (clue, report->evidence.clues) {
    if (clue->kind != CLUE_AFTER_WAIT) continue;
    uint64_t key = (uintptr_t)clue->after_wait.wait;
    double *sum_ms = map_get(&overlaps, key);
    if (!sum_ms && !map_put(&overlaps, key, sum_ms = arena_alloc(&report->arena, sizeof *sum_ms)))
      out_of_memory();
    *sum_ms += larger(idle_after_ms(clue) / larger((double)report->processes.count, 1),
                      clue->after_wait.overlap_ms);
  }
  return overlaps;
}

struct suspect suspect_with_overlap(const struct map *overlaps, const struct site_row *site) {
  struct suspect suspect = suspect_of_site(site);
  const double *sum_ms = map_get(overlaps, (uintptr_t)site);
  if (sum_ms && site->times.waiting_ms > 0)
    suspect.times.overlap_ms = smaller(*sum_ms, site->times.waiting_ms);
  return suspect;
}
