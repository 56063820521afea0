// Merges the busy and idle time of a profile's devices, after its last record.
#include "report/model/estimates.h"

static void merge_idle(struct source *source, const struct profile_idle *idle) {
  struct report *report = source->report;
  if (idle->end_ns <= idle->start_ns) return;
  struct idle_row row = {(double)(idle->end_ns - idle->start_ns) / 1e6,
                         (double)idle->queued_ns / 1e6, (double)idle->build_ns / 1e6,
                         source_site(source, idle->site_after)};
  LIST_ADD(&report->arena, report->idle, arena_copy(&report->arena, &row, sizeof row));
}

static void close_device(struct source *source, struct source_device *device) {
  const struct profile_device *record = &device->record;
  if (!record->last_end_ns || record->last_end_ns < record->first_start_ns) return;
  device->busy_ms = (double)record->busy_ns / 1e6;
  device->span_ms =
      larger((double)(record->last_end_ns - record->first_start_ns) / 1e6, device->busy_ms);
  device->active_ms = clamped((double)record->active_ns / 1e6, device->busy_ms, device->span_ms);
  estimate_device(device);
  add_measured(&device->row->busy_ms, device->busy_ms);
  add_measured(&device->row->span_ms, device->span_ms);
  totals_add(&device->api->totals,
             &(struct totals){.busy_ms = device->busy_ms,
                              .span_ms = device->span_ms,
                              .idle_ms = device->span_ms - device->active_ms});
  if (source->process->features & FEATURE_CAUSES) return;
  for (size_t i = 0; i < PROFILE_IDLE_STRETCHES; i++) merge_idle(source, &record->longest_idle[i]);
}

void close_devices(struct source *source) {
  LIST_EACH (device, source->devices) close_device(source, device);
  estimate_idle_by_site(source);
}
