#include "report/model/source.h"

void merge_range(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_range record;
  PROFILE_READ(source->profile, ref, RECORD_RANGE, &record);
  if (!record.count) return;
  const char *name = source_text(source, record.name, "(unknown)");
  bool is_new;
  struct range_row *row = row_for(report, INDEX_RANGES, KEY(ID(name)), sizeof *row, &is_new);
  if (is_new) LIST_ADD(&report->arena, report->ranges, row);
  row->name = name;
  row->count += record.count;
  row->time_ms += profile_ticks_ms(source->profile, record.ticks);
  row->kernel_submissions += record.kernel_submissions;
  row->bytes_transferred += record.bytes_transferred;
  row->bytes_allocated += record.bytes_allocated;
}

void settle_ranges(struct report *report) {
  LIST_EACH (row, report->ranges) row->device_ms = row->median_ms = row->p95_ms = NAN;
}
