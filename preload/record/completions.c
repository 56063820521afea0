// The device's side of commands: their times, by kernel, site and range.

#include <time.h>

#include "preload/clock.h"
#include "preload/record/device_activity.h"
#include "preload/record/device_state.h"
#include "preload/record/gaps.h"
#include "preload/record/history.h"
#include "preload/record/ranges.h"
#include "preload/record/timeline.h"
#include "preload/record/work.h"
#include "preload/store/store.h"

// For the error of the tick's measured length.
enum { DURATION_SLACK_NS = 1000000000 };

enum { MEAN_PERIOD = 16 }; // dividing for each command would cost too much

// Guards every figure that completions add to.
static PER_PROCESS struct lock lock;

// A command cannot outlast the run. Nor can it take 1 ns, which is what a driver with no timer
// says.
static bool is_timed(const struct completion *completion, uint64_t longest_ns) {
  uint64_t ns = completion->end_ns - completion->start_ns;
  return completion->start_ns && ns <= longest_ns && ns != 1;
}

// A driver whose timer stands still gives the same times to commands from different calls.
static bool repeats_its_times(const struct completion *completion) {
  struct work *work = completion->submission.work;
  bool repeats = completion->start_ns == work->latest_start_ns &&
                 completion->end_ns == work->latest_end_ns &&
                 completion->submission.tick != work->latest_tick;
  work->latest_start_ns = completion->start_ns;
  work->latest_end_ns = completion->end_ns;
  work->latest_tick = completion->submission.tick;
  return repeats;
}

static void add_sample(struct profile_sample *sample, const struct completion *completion) {
  double stands_for = completion->submission.stands_for;
  if (LIKELY(stands_for == 0)) return;
  sample->stands_for += stands_for * completion->count;
  sample->ns += stands_for * (double)(completion->end_ns - completion->start_ns);
}

static void add_duration(struct work *kernel, uint64_t ns, float stands_for) {
  if (UNLIKELY(!kernel->durations)) {
    if (!kernel->row->has_first) {
      kernel->row->first_ns = ns;
      kernel->row->has_first = 1;
      return;
    }
    if (!store_has_room_for_detail()) return;
    struct profile_record head = {0};
    kernel->durations = store_add(RECORD_DURATIONS, &head, sizeof head, NULL,
                                  sizeof *kernel->durations - sizeof head);
    kernel->row->durations = store_ref(kernel->durations);
  }
  durations_add(kernel->durations, ns, LIKELY(stands_for == 0) ? 1 : (uint32_t)(stands_for + 1.5F));
}

static void add_to_work(const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  struct profile_work *row = submission->work->row;
  uint64_t ns = completion->end_ns - completion->start_ns, each = ns;
  if (UNLIKELY(completion->count > 1)) each /= completion->count;
  if (each < row->min_ns || !row->timed) row->min_ns = each;
  if (each > row->max_ns) row->max_ns = each;
  row->ns += ns;
  row->timed_bytes += submission->bytes;
  row->timed += completion->count;
  if (UNLIKELY(row->timed < MEAN_PERIOD || row->timed % MEAN_PERIOD == 0))
    atomic_store_explicit(&submission->work->mean_ns, (float)row->ns / (float)row->timed,
                          memory_order_relaxed);
  add_sample(&row->sample, completion);
  if (submission->work->kind == WORK_KERNEL)
    add_duration(submission->work->unshaped, each, submission->stands_for);
}

static void add_to_site(const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  uint64_t ns = completion->end_ns - completion->start_ns;
  if (submission->range)
    range_add_device_time(submission->range, ns + (uint64_t)(submission->stands_for * (double)ns));
  if (!submission->site) return;
  struct profile_site *site = store_record(submission->site);
  shared_add(&site->timed, completion->count);
  shared_add(&site->device_ns, ns);
  add_sample(&site->sample, completion);
}

// A blocking call was waiting for as long as the device was still running earlier commands.
OUT_OF_LINE static void correct_waiting(const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  struct device *device = submission->work->device;
  struct device_clock *clock = &device->clock;
  uint64_t ticks = (uint64_t)submission->blocked_ticks, start = completion->start_ns;
  // An upload can return before it has run, once the driver has its bytes.
  if (submission->work->kind != WORK_HOST_TO_DEVICE)
    device_clock_passed(clock, completion->end_ns, submission->tick + ticks);
  bool ahead_is_known = submission->idle_stands_for >= 0;
  uint64_t ahead_until =
      ahead_is_known && device->idle.last_end < start ? device->idle.last_end : start;
  int64_t behind_ns = (int64_t)(ahead_until - device_ns_at_least(clock, submission->tick));
  uint64_t waiting =
      ahead_until && behind_ns > 0 ? (uint64_t)((double)behind_ns * clock->ticks_per_ns) : 0;
  if (waiting > ticks) waiting = ticks;
  call_cost_learn(&submission->work->cost, ticks - waiting, submission->bytes);

  int64_t correction = (int64_t)waiting - (int64_t)submission->waiting_ticks;
  if (submission->site)
    ((struct profile_site *)store_record(submission->site))->waiting_correction += correction;
  ((struct profile_thread *)store_record(submission->thread))->waiting_correction += correction;
}

static void add_to_timeline(struct thread *thread, const struct completion *completion) {
  const struct submission *submission = &completion->submission;
  timeline_add(thread,
               (struct profile_event){completion->start_ns,
                                      completion->end_ns - completion->start_ns, submission->tick,
                                      submission->work->ref, EVENT_COMMAND, completion->queue});
  if (submission->bytes)
    timeline_add(thread, (struct profile_event){.value = submission->bytes,
                                                .subject = submission->work->ref,
                                                .kind = EVENT_BYTES});
}

// The newest of a batch says most about where its device's clock is now.
static void set_clock(struct device *device, const struct completion *first,
                      const struct completion *end, uint64_t longest_ns, uint64_t now) {
  struct timespec unix_time;
  if (device->record->unix_clock && !clock_gettime(CLOCK_REALTIME, &unix_time))
    return device_clock_passed(&device->clock, unix_time.tv_sec * 1000000000ULL + unix_time.tv_nsec,
                               ticks_now());
  while (end[-1].submission.work->device != device || !is_timed(end - 1, longest_ns))
    if (--end == first) return;
  device_clock_passed(&device->clock, end[-1].end_ns, now);
}

HOT_PATH OUT_OF_LINE void completions_record(const struct completion *completions, size_t count) {
  struct thread *thread = timeline_is_on() ? thread_self() : NULL;
  uint64_t now = ticks_now();
  double run_ms = (double)(now - store_header()->start_tick) / (double)ticks_in_ms(1);
  uint64_t longest_ns = (uint64_t)(run_ms * 1.1e6) + DURATION_SLACK_NS;
  struct device_span span = {0};
  const struct device *clocked = NULL;
  bool some_untimed = false;
  lock_take(&lock);
  for (const struct completion *each = completions, *end = each + count; each < end; each++) {
    struct work *work = each->submission.work;
    work->row->completed += each->count;
    if (UNLIKELY(!is_timed(each, longest_ns) || repeats_its_times(each))) {
      some_untimed = true;
      continue;
    }
    add_to_work(each);
    add_to_site(each);
    if (thread) add_to_timeline(thread, each);
    if (UNLIKELY(!work->device)) continue;
    if (work->device != clocked) set_clock(work->device, each, end, longest_ns, now);
    clocked = work->device;
    if (each->submission.thread) correct_waiting(each);
    device_activity_add(&span, each);
  }
  device_span_flush(&span);
  lock_drop(&lock);
  if (UNLIKELY(some_untimed))
    GAP_RECORD_ONCE(
        "untimed_commands",
        "some commands finished without usable timestamps; they are counted, but not timed");
}

void completions_record_untimed(struct work *work, uint64_t count) {
  lock_take(&lock);
  work->row->completed += count;
  lock_drop(&lock);
}

void completions_record_skipped(const struct submission *submission) {
  __atomic_fetch_add(&submission->work->row->skipped, 1, __ATOMIC_RELAXED);
  if (!submission->site) return;
  struct profile_site *site = store_record(submission->site);
  __atomic_fetch_add(&site->skipped, 1, __ATOMIC_RELAXED);
}
