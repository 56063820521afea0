#include "tools/top/recent.h"

#include <stdlib.h>
#include <unistd.h>

#include "report/format/window/window.h"
#include "report/model/merge.h"
#include "report/support/hash.h"
#include "tools/top/symbols.h"

// A window reaches back for one to two periods, so that it holds whole steps of most programs.
enum { PERIOD_MS = 5000, MOST_IN_DETAIL = 32 };

struct recent_process {
  struct profile older, newer; // copies, without bytes until they have been taken
  struct report *report;
};

static uint64_t key_of(const struct watched *watched) { return hash_text(watched->path, 0); }

static void forget(struct map *processes) {
  MAP_FOR_EACH (entry, processes) {
    struct recent_process *process = entry->value;
    profile_close(&process->older);
    profile_close(&process->newer);
    report_destroy(process->report);
    free(process);
  }
  map_clear(processes);
}

// Moves the process's copies out of `earlier`, which in the end holds only those of ended
// processes.
static struct recent_process *carry_over(struct map *earlier, const struct watched *watched) {
  const struct recent_process none = {.older.fd = -1, .newer.fd = -1};
  struct recent_process *process = allocated(malloc(sizeof *process));
  struct recent_process *known = map_get(earlier, key_of(watched));
  *process = known ? *known : none;
  if (known) *known = none;
  report_destroy(process->report);
  process->report = NULL;
  return process;
}

static void take_copy_if_due(struct recent_process *process, const struct profile *now) {
  struct profile copy;
  uint64_t age = now->header.last_tick - process->newer.header.last_tick;
  if (process->newer.bytes && profile_ticks_ms(now, age) < PERIOD_MS) return;
  if (!profile_open_stopped(&copy, now->path)) return;
  close(copy.fd); // a job can have more ranks than a process has descriptors
  copy.fd = -1;
  profile_close(&process->older);
  process->older = process->newer;
  process->newer = copy;
}

// Until there is an earlier copy, the window is the whole run.
static bool open_window(struct recent_process *process, const char *path, struct profile *window) {
  if (!profile_open_stopped(window, path)) return false;
  take_copy_if_due(process, window);
  const struct profile *earlier = process->older.bytes ? &process->older : &process->newer;
  if (earlier->bytes && earlier->header.start_unix_ns == window->header.start_unix_ns &&
      earlier->header.last_tick < window->header.last_tick)
    window_subtract(window, earlier);
  return true;
}

static bool is_rank(const struct watched *watched) {
  return watched->now.report->processes.rows[0]->rank >= 0;
}

void recent_refresh(struct recent *recent) {
  watch_refresh(&recent->watch);
  if (!recent->symbolizer) recent->symbolizer = cached_symbolizer_create();
  size_t count = 0, ranks = 0;
  for (const struct watched *each = recent->watch.first; each; each = each->next)
    count++, ranks += is_rank(each);
  report_destroy(recent->job);
  recent->job = ranks > 1 ? report_create(recent->symbolizer) : NULL;

  struct map earlier = recent->by_path;
  recent->by_path = (struct map){0};
  for (const struct watched *each = recent->watch.first; each; each = each->next) {
    bool is_in_job = recent->job && is_rank(each);
    if (!is_in_job && count > MOST_IN_DETAIL) continue;
    struct recent_process *process = carry_over(&earlier, each);
    if (!map_put(&recent->by_path, key_of(each), process)) out_of_memory();
    struct profile window;
    if (!open_window(process, each->path, &window)) continue;
    if (is_in_job) report_add_profile(recent->job, &window);
    if (count <= MOST_IN_DETAIL) {
      report_add_profile(process->report = report_create(recent->symbolizer), &window);
      report_finish(process->report);
    }
    profile_close(&window);
  }
  forget(&earlier);
  if (recent->job && recent->job->processes.count) report_finish(recent->job);
}

const struct report *recent_report(const struct recent *recent, const struct watched *watched) {
  const struct recent_process *process = map_get(&recent->by_path, key_of(watched));
  return process ? process->report : NULL;
}

void recent_clear(struct recent *recent) {
  forget(&recent->by_path);
  report_destroy(recent->job);
  cached_symbolizer_destroy(recent->symbolizer);
  watch_clear(&recent->watch);
}
