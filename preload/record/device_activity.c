#include "preload/record/device_activity.h"

#include <stdlib.h>

#include "preload/record/gaps.h"
#include "preload/record/history.h"
#include "preload/record/longest_idle.h"
#include "preload/record/work.h"
#include "preload/sampler/idle.h"
#include "preload/store/store.h"

enum { LONGEST_SPAN_NS = 1000000, LEAST_PREPARING_NS = 5000000, LONG_COMMAND_NS = 5000000 };

static void count_idle(void *context, const struct idle_stretch *stretch, int sign) {
  struct device *device = context;
  if (stretch->stands_for < 0) return;
  uint64_t ns = stretch->end - stretch->start;
  int64_t ahead = (int64_t)(stretch->submitted - stretch->start);
  uint64_t late = ahead < 0 ? 0 : (uint64_t)ahead < ns ? (uint64_t)ahead : ns;
  device->record->idle_ns += sign * (int64_t)ns;
  if (!stretch->site) return;
  samples_note_idle(host_tick_at_most(&device->clock, stretch->start),
                    host_tick_at_most(&device->clock, stretch->end), sign > 0 ? stretch->site : 0);
  struct profile_site *site = store_record(stretch->site);
  site->idle_ns += sign * (int64_t)ns;
  site->late_ns += sign * (int64_t)late;
  if (stretch->stands_for > 0) {
    site->sampled_idle_ns += sign * (double)stretch->stands_for * (double)ns;
    site->sampled_late_ns += sign * (double)stretch->stands_for * (double)late;
  }
  if (sign > 0 && late > site->longest_idle_ns && stretch->start == device->idle.last_end) {
    site->longest_idle_ns = late;
    site->before = device->latest.site;
  }
}

// Some drivers compile a kernel at its first launch, after the call has returned.
SLOW_PATH static void note_preparing(const struct device *device, uint64_t from, uint64_t to) {
  if ((int64_t)(to - from) >= LEAST_PREPARING_NS)
    history_add(HISTORY_PREPARING_NS, host_tick_at_most(&device->clock, from),
                host_tick_at_most(&device->clock, to), to - from);
}

// Returns how much the command adds to the device's active time.
static uint64_t add_to_idle_time(struct device *device, const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  uint64_t start = completion->start_ns, end = completion->end_ns, last_end = device->idle.last_end;
  struct command_refs refs = {submission->work->ref,
                              submission->site ?: submission->work->first_site};
  struct idle_stretch before = {0, start, start, refs.site, submission->idle_stands_for};
  if (submission->tick && start != last_end) {
    device_clock_not_yet(&device->clock, start, submission->tick);
    before.submitted = device_ns_at_most(&device->clock, submission->tick);
    if (UNLIKELY(submission->work->row->timed == 1) && submission->work->kind == WORK_KERNEL)
      note_preparing(device, before.submitted > last_end ? before.submitted : last_end, start);
  }
  if (start < last_end || (start > last_end && submission->idle_stands_for >= 0))
    longest_idle_update(device, start, end, refs, submission->tick);
  uint64_t gained = idle_time_add(&device->idle, before, end, count_idle, device);
  if (end > last_end) device->latest = refs;
  return gained;
}

static void widen_span(struct profile_device *record, uint64_t start, uint64_t end) {
  if (!record->last_end_ns || start < record->first_start_ns) record->first_start_ns = start;
  if (end > record->last_end_ns) record->last_end_ns = end;
}

// For a command timed without its neighbours. What it overlaps is unknown, so the report treats its
// time like that of a skipped command.
static void add_lone(struct profile_device *record, uint64_t start, uint64_t end, bool is_kernel) {
  widen_span(record, start, end);
  record->lone_kernel_ns += is_kernel ? end - start : 0;
  record->lone_command_ns += end - start;
}

// The report scales the time of skipped commands by the ratios of these sums. Bursts that stand for
// no others get a small weight, in case no other burst is ever drawn.
static void add_to_overlap(struct profile_device *record, double stands_for,
                           const struct device_sums *sums) {
  double weight = stands_for + 1.0 / 64;
  record->sampled_command_ns += (uint64_t)(weight * (double)sums->command_ns);
  record->sampled_kernel_ns += (uint64_t)(weight * (double)sums->kernel_ns);
  record->sampled_active_ns += (int64_t)(weight * (double)(int64_t)sums->active_ns);
  record->sampled_busy_ns += (int64_t)(weight * (double)(int64_t)sums->busy_ns);
}

OUT_OF_LINE void device_span_flush(struct device_span *span) {
  struct device *device = span->device;
  if (!device) return;
  struct profile_device *record = device->record;
  widen_span(record, device->idle.first_start, device->idle.last_end);
  record->busy_ns = device->busy.total;
  uint64_t active_ns = span->sampled.active_ns + span->unsampled.active_ns;
  record->active_ns += active_ns;
  add_to_overlap(record, 0, &span->unsampled);
  history_add_device(host_tick_at_most(&device->clock, span->start_ns),
                     host_tick_at_most(&device->clock, span->end_ns),
                     span->sampled.busy_ns + span->unsampled.busy_ns, active_ns);
  if (UNLIKELY(device->busy.estimated || device->idle.estimated))
    GAP_RECORD_ONCE("busy_time_estimated",
                    "some commands were reported thousands of commands late, so their overlap with "
                    "others, and with it the device's busy and idle time, is an estimate");
  span->device = NULL;
}

// Long commands are timed even outside bursts. They stand for no others, and enter the device's
// busy time unscaled. So a burst must count only the busy time that its other commands add.
static bool is_always_timed(const struct completion *completion) {
  return completion->submission.stands_for == 0 && completion->submission.overlap_stands_for != 0 &&
         completion->end_ns - completion->start_ns >= LONG_COMMAND_NS;
}

// Returns how much this command adds to the busy time of the always-timed commands alone.
static uint64_t add_to_always_timed(const struct device *device, uint64_t start, uint64_t end) {
  static PER_PROCESS struct map by_device;
  struct busy *busy = map_get(&by_device, (uintptr_t)device);
  if (!busy &&
      (!(busy = calloc(1, sizeof *busy)) || !map_put(&by_device, (uintptr_t)device, busy))) {
    free(busy);
    return end - start;
  }
  uint64_t before = busy->total;
  busy_add(busy, start, end);
  return busy->total - before;
}

OUT_OF_LINE static void add_sampled(struct device_span *span, const struct completion *completion,
                                    struct device_sums sums) {
  span->sampled.active_ns += sums.active_ns;
  span->sampled.busy_ns += sums.busy_ns;
  if (is_always_timed(completion)) {
    uint64_t anyway = add_to_always_timed(span->device, completion->start_ns, completion->end_ns);
    sums = (struct device_sums){.active_ns = sums.active_ns - anyway,
                                .busy_ns = sums.kernel_ns ? sums.busy_ns - anyway : 0};
  }
  float stands_for = completion->submission.overlap_stands_for;
  if (stands_for > 0) add_to_overlap(span->device->record, stands_for, &sums);
}

void device_activity_add(struct device_span *span, const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  const struct work *work = submission->work;
  struct device *device = work->device;
  uint64_t start = completion->start_ns, end = completion->end_ns;
  bool is_kernel = work->kind == WORK_KERNEL || work->kind == WORK_GRAPH;
  bool is_sampled = submission->overlap_stands_for != 0;
  if (UNLIKELY(is_sampled) && submission->overlap_stands_for < 0 &&
      submission->idle_stands_for < 0 && !is_always_timed(completion))
    return add_lone(device->record, start, end, is_kernel);
  if (UNLIKELY(span->device != device || start - span->start_ns > LONGEST_SPAN_NS)) {
    device_span_flush(span);
    *span = (struct device_span){device, start, .end_ns = end};
  }
  if (end > span->end_ns) span->end_ns = end;
  struct device_sums sums = {end - start, .active_ns = add_to_idle_time(device, completion)};
  if (is_kernel) {
    uint64_t before = device->busy.total;
    busy_add(&device->busy, start, end);
    sums.busy_ns = device->busy.total - before;
    sums.kernel_ns = end - start;
  }
  if (UNLIKELY(is_sampled)) return add_sampled(span, completion, sums);
  span->unsampled.command_ns += sums.command_ns;
  span->unsampled.kernel_ns += sums.kernel_ns;
  span->unsampled.active_ns += sums.active_ns;
  span->unsampled.busy_ns += sums.busy_ns;
}
