#include "report/model/estimates.h"

double estimate_skipped_ms(uint64_t skipped, const struct profile_sample *sample, uint64_t timed,
                           uint64_t timed_ns) {
  double mean_ns = sample->stands_for > 0 && sample->ns >= 0 ? sample->ns / sample->stands_for
                                                             : (double)timed_ns / (double)timed;
  return (double)skipped * mean_ns / 1e6;
}

// Commands that overlap keep a device busy for less than the sum of their times.
static double overlap_factor(uint64_t union_ns, uint64_t sum_ns) {
  if ((int64_t)union_ns < 0) return 0; // a sum of differences
  return union_ns < sum_ns ? (double)union_ns / (double)sum_ns : 1;
}

void estimate_device(struct source_device *device) {
  const struct profile_device *record = &device->record;
  double unseen_ms = device->skipped_ms + (double)record->lone_command_ns / 1e6;
  if (!(unseen_ms > 0)) return;
  double busy_ms = (device->skipped_kernel_ms + (double)record->lone_kernel_ns / 1e6) *
                   overlap_factor(record->sampled_busy_ns, record->sampled_kernel_ns);
  double active_ms =
      unseen_ms * overlap_factor(record->sampled_active_ns, record->sampled_command_ns);
  device->busy_ms = smaller(device->busy_ms + busy_ms, device->span_ms);
  device->active_ms =
      smaller(larger(device->active_ms + active_ms, device->busy_ms), device->span_ms);
  device->row->estimated = true;
}

void estimate_idle_by_site(struct source *source) {
  double unseen_ms = 0, sampled_ms = 0;
  LIST_EACH (device, source->devices)
    unseen_ms += device->span_ms - device->active_ms - (double)device->record.idle_ns / 1e6;
  LIST_EACH (site, source->sampled_sites) sampled_ms += site->idle_ms;
  if (!(unseen_ms > 0 && sampled_ms > 0)) return;
  LIST_EACH (site, source->sampled_sites) {
    site->row->times.idle_before_ms += site->idle_ms * unseen_ms / sampled_ms;
    site->row->times.late_ms += site->late_ms * unseen_ms / sampled_ms;
  }
}
