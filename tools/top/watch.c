#include "tools/top/watch.h"

#include <stdlib.h>

#include "report/model/merge.h"
#include "tools/clock.h"

// Another host's lock may not show here, so its process counts as running while its copies are new.
static double snapshot_life_ms(const struct profile *profile) {
  return 30000 + 2.0 * profile->header.snapshot_period_ms;
}

static double stamped_ms(const struct profile *profile) {
  const struct profile_header *header = &profile->header;
  return (double)header->start_unix_ns / 1e6 +
         profile_ticks_ms(profile, header->last_tick - header->start_tick);
}

static bool may_be_running(const char *path) {
  struct profile profile;
  if (!profile_open_header(&profile, path)) return false;
  bool is_fresh = profile.header.flags & PROFILE_SNAPSHOT &&
                  clock_ms(CLOCK_REALTIME) - stamped_ms(&profile) < snapshot_life_ms(&profile);
  bool running = !(profile.header.flags & PROFILE_EXITED) && (profile.writer_alive || is_fresh);
  profile_close(&profile);
  return running;
}

// False once the process has ended.
static bool take_sample(struct watched *watched) {
  struct profile profile;
  if (!may_be_running(watched->path) || !profile_open(&profile, watched->path)) return false;
  double at_ms =
      profile.header.flags & PROFILE_SNAPSHOT ? stamped_ms(&profile) : clock_ms(CLOCK_MONOTONIC);
  struct report *report = report_create(NULL);
  report_add_profile(report, &profile);
  profile_close(&profile);
  bool has_ended = report->processes.rows[0]->state == PROCESS_UNFINISHED;
  // A copy that has not been replaced yet leaves the rates as they were.
  if (has_ended || (watched->now.report && at_ms <= watched->now.at_ms)) {
    report_destroy(report);
    return !has_ended;
  }
  report_destroy(watched->before.report);
  watched->before = watched->now;
  watched->now = (struct watch_sample){report, at_ms};
  return true;
}

static void drop(struct watched **link) {
  struct watched *watched = *link;
  *link = watched->next;
  report_destroy(watched->now.report);
  report_destroy(watched->before.report);
  free(watched->path);
  free(watched);
}

void watch_refresh(struct watch *watch) {
  watch_discover(watch);
  for (struct watched **link = &watch->first; *link;)
    if (take_sample(*link))
      link = &(*link)->next;
    else
      drop(link);
}

void watch_clear(struct watch *watch) {
  while (watch->first) drop(&watch->first);
  map_clear(&watch->exited);
}
