#include "report/model/histogram.h"
#include "report/model/source.h"

void merge_range(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_range record;
  PROFILE_READ(source->profile, ref, RECORD_RANGE, &record);
  if (!record.count) return;
  const char *name = source_text(source, record.name, "(unknown)");
  bool is_new;
  struct range_row *row = row_for(report, INDEX_RANGES, KEY(ID(name)), sizeof *row, &is_new);
  if (is_new) {
    row->device_ms = NAN;
    LIST_ADD(&report->arena, report->ranges, row);
  }
  row->name = name;
  row->count += record.count;
  row->time_ms += profile_ticks_ms(source->profile, record.ticks);
  row->kernel_submissions += record.kernel_submissions;
  row->bytes_transferred += record.bytes_transferred;
  row->bytes_allocated += record.bytes_allocated;
  if (record.device_ns) add_measured(&row->device_ms, (double)record.device_ns / 1e6);
  double unit_ms = profile_ticks_ms(source->profile, 1ULL << (record.duration_shift & 63));
  histogram_merge(&report->arena, &row->durations, source->profile, record.durations,
                  unit_ms * 1e6);
}

void settle_ranges(struct report *report) {
  LIST_EACH (row, report->ranges) {
    row->median_ms = row->count == 1 ? row->time_ms : histogram_quantile_ms(row->durations, 0.5);
    row->p95_ms = row->count == 1 ? row->time_ms : histogram_quantile_ms(row->durations, 0.95);
    if (isnan(row->device_ms) && !row->kernel_submissions && !row->bytes_transferred &&
        report->totals.kernels.covered)
      row->device_ms = 0;
  }
}
