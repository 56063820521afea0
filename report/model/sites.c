// Merges the rows that have a stack: allocations, sites and failures.
#include "report/model/estimates.h"

struct allocation_entry {
  struct allocation_row row;
  const struct process_row *latest;    // the process that added to it last
  uint64_t latest_count, latest_bytes; // the most that `latest` had live
  const struct process_row *peak_of;   // whose peak row.bytes_at_peak belongs to
};

static struct allocation_entry *allocation_for(struct source *source, struct source_api *api,
                                               const struct profile_allocations *record) {
  struct report *report = source->report;
  struct allocation_row wanted = {.api = api->name,
                                  .function = source_text(source, record->function, "(other)"),
                                  .device = source_device(source, record->device),
                                  .stack = source_stack(source, api, record->stack),
                                  .kind = record->kind,
                                  .pooled = record->pooled};
  uint64_t key = KEY(ID(wanted.api), ID(wanted.device), ID(wanted.stack), wanted.kind);
  bool is_new;
  struct allocation_entry *entry = row_for(report, INDEX_ALLOCATIONS, key, sizeof *entry, &is_new);
  if (is_new) {
    entry->row = wanted;
    LIST_ADD(&report->arena, report->allocations, &entry->row);
  }
  return entry;
}

static void merge_peaks(struct source *source, struct allocation_entry *entry,
                        const struct profile_allocations *record) {
  const struct process_row *process = source->process;
  if (entry->latest != process) entry->latest_count = entry->latest_bytes = 0;
  entry->latest = process;
  raise_to(&entry->row.most_live_count, entry->latest_count += record->most_live_count);
  raise_to(&entry->row.most_live_bytes, entry->latest_bytes += record->most_live_bytes);
  if (source->report->peak_process != process) return;
  if (entry->peak_of != process) entry->row.bytes_at_peak = 0;
  entry->peak_of = process;
  // A running process's rows are read after its header, so they can be at a later epoch.
  bool changed_since = record->peak_epoch >= source->profile->header.peak_epoch;
  entry->row.bytes_at_peak +=
      changed_since ? record->bytes_at_peak : record->bytes - record->freed_bytes;
}

static double run_share(struct source *source, const struct profile_allocations *record) {
  double wall_ms = source->process->totals.wall_ms;
  if (record->last_tick <= record->first_tick || wall_ms <= 0) return 0;
  double ms = profile_ticks_ms(source->profile, record->last_tick - record->first_tick);
  return ms < wall_ms ? ms / wall_ms : 1;
}

struct allocation_row *source_allocations(struct source *source, profile_ref ref) {
  void **slot = source_slot(source, ref, RECORD_ALLOCATIONS);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_allocations record;
  PROFILE_READ(source->profile, ref, RECORD_ALLOCATIONS, &record);
  struct source_api *api = source_api(source, record.api);
  if (record.kind >= MEMORY_KIND_COUNT) source_note_unknown(source, "kind of memory", record.kind);
  if (!api || (!record.count && !record.freed_count) || record.kind >= MEMORY_KIND_COUNT)
    return NULL;
  uint64_t live_count = live_of(record.count, record.freed_count);
  uint64_t live_bytes = live_of(record.bytes, record.freed_bytes);

  struct totals part = {.allocations = record.count,
                        .bytes_allocated = record.bytes,
                        .live_count = live_count,
                        .allocation_ms = profile_ticks_ms(source->profile, record.allocate_ticks)};
  part.live_bytes[record.kind] = live_bytes;
  totals_add(&api->totals, &part);

  struct allocation_entry *entry = allocation_for(source, api, &record);
  struct allocation_row *row = &entry->row;
  row->count += record.count;
  row->bytes += record.bytes;
  row->live_count += live_count;
  row->live_bytes += live_bytes;
  if (source->process->state == PROCESS_EXITED) {
    row->leaked_count += live_count;
    row->leaked_bytes += live_bytes;
  }
  row->allocate_ms += part.allocation_ms;
  row->free_ms += profile_ticks_ms(source->profile, record.free_ticks);
  double share = run_share(source, &record);
  if (share > row->run_share) row->run_share = share;
  merge_peaks(source, entry, &record);
  return *slot = row;
}

void settle_peak(struct report *report) {
  LIST_EACH (row, report->allocations)
    if (((struct allocation_entry *)row)->peak_of != report->peak_process) row->bytes_at_peak = 0;
}

static double site_device_ms(const struct profile_site *record) {
  if (!record->timed) return NAN;
  return (double)record->device_ns / 1e6 +
         estimate_skipped_ms(record->skipped, &record->sample, record->timed, record->device_ns);
}

static struct line_times site_times(const struct source *source,
                                    const struct profile_site *record) {
  double host_ms = profile_ticks_ms(source->profile, record->ticks);
  struct line_times times = {host_ms,
                             record->kind == SITE_WAIT ? host_ms : NAN,
                             NAN,
                             NAN,
                             NAN,
                             record->samples < record->count || record->skipped,
                             record->samples < record->count};
  if (!(source->process->features & FEATURE_CAUSES)) return times;
  double waiting_ticks = (double)record->waiting_ticks + (double)record->waiting_correction;
  times.waiting_ms = clamped(waiting_ticks * profile_ticks_ms(source->profile, 1), 0, host_ms);
  bool submits = record->kind == SITE_LAUNCH || record->kind == SITE_TRANSFER;
  times.device_ms = submits ? site_device_ms(record) : 0;
  if (isnan(times.device_ms) && !record->idle_ns) return times;
  times.idle_before_ms = larger((double)(int64_t)record->idle_ns / 1e6, 0);
  times.late_ms = clamped((double)(int64_t)record->late_ns / 1e6, 0, times.idle_before_ms);
  return times;
}

static void merge_site_times(struct source *source, struct site_row *row,
                             const struct profile_site *record) {
  struct line_times times = site_times(source, record);
  line_times_add(&row->times, &times);
  row->time_ms = row->times.host_ms;
  if (record->sampled_idle_ns > 0) {
    struct sampled_site sampled = {row, record->sampled_idle_ns / 1e6,
                                   clamped(record->sampled_late_ns, 0, record->sampled_idle_ns) /
                                       1e6};
    LIST_ADD(&source->scratch, source->sampled_sites,
             arena_copy(&source->scratch, &sampled, sizeof sampled));
  }
}

// Separate from source_site, which would otherwise recurse along chains of sites of any length.
void merge_site(struct source *source, profile_ref ref) {
  struct site_row *row = source_site(source, ref);
  struct profile_site record;
  PROFILE_READ(source->profile, ref, RECORD_SITE, &record);
  if (!row || (double)record.longest_idle_ns / 1e6 <= row->longest_late_ms) return;
  row->longest_late_ms = (double)record.longest_idle_ns / 1e6;
  row->before = source_site(source, record.before);
}

struct site_row *source_site(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  void **slot = source_slot(source, ref, RECORD_SITE);
  if (!slot || *slot) return slot ? *slot : NULL;
  struct profile_site record;
  PROFILE_READ(source->profile, ref, RECORD_SITE, &record);
  struct source_api *api = source_api(source, record.api);
  bool is_known = record.kind < SITE_KIND_COUNT && record.work_kind < WORK_KIND_COUNT;
  if (!is_known) source_note_unknown(source, "kind of call", record.kind);
  if (!api || !(record.count || record.timed || record.ticks) || !is_known) return NULL;
  struct site_row wanted = {.api = api->name,
                            .function = source_text(source, record.function, "(other)"),
                            .stack = source_stack(source, api, record.stack),
                            .kind = record.kind,
                            .direction = record.work_kind,
                            .traits = record.traits,
                            .times = {0, NAN, NAN, NAN, NAN, false, false}};
  uint64_t key = KEY(ID(wanted.api), ID(wanted.function), ID(wanted.stack), wanted.kind,
                     wanted.direction, wanted.traits);
  bool is_new;
  struct site_row *row = row_for(report, INDEX_SITES, key, sizeof *row, &is_new);
  if (is_new) {
    *row = wanted;
    LIST_ADD(&report->arena, report->sites, row);
  }
  row->count += record.count;
  row->samples += record.samples;
  row->bytes += record.bytes;
  uint64_t last_tick = record.last_tick - source->profile->header.start_tick;
  row->last_call_ms =
      larger(row->last_call_ms,
             record.last_tick ? profile_ticks_ms(source->profile, last_tick) : INFINITY);
  merge_site_times(source, row, &record);
  return *slot = row;
}

// Holders at different addresses may be one row here.
static void add_holder(struct failure_row *row, const struct allocation_row *held, uint64_t bytes) {
  size_t i = 0;
  while (i < row->holder_count && row->holders[i].allocations != held) i++;
  if (i == row->holder_count) row->holder_count++;
  struct holder holder = {held, row->holders[i].bytes + bytes};
  for (; i && row->holders[i - 1].bytes < holder.bytes; i--) row->holders[i] = row->holders[i - 1];
  row->holders[i] = holder;
}

void merge_failure(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_failure record;
  PROFILE_READ(source->profile, ref, RECORD_FAILURE, &record);
  struct source_api *api = source_api(source, record.api);
  if (!api || !record.count) return;
  const char *number = arena_printf(&source->scratch, "%d", record.status);
  struct failure_row wanted = {.api = api->name,
                               .function = source_text(source, record.function, "(other)"),
                               .error_name = source_text(source, record.error_name, number),
                               .stack = source_stack(source, api, record.stack),
                               .status = record.status,
                               .out_of_memory = record.out_of_memory,
                               .requested_bytes = record.requested_bytes,
                               .live_bytes = record.live_bytes};
  uint64_t key = KEY(ID(wanted.api), ID(wanted.function), ID(wanted.stack), wanted.status);
  bool is_new;
  struct failure_row *row = row_for(report, INDEX_FAILURES, key, sizeof *row, &is_new);
  if (is_new) {
    *row = wanted;
    LIST_ADD(&report->arena, report->failures, row);
    for (size_t i = 0; i < PROFILE_HOLDERS; i++) {
      const struct allocation_row *held = source_allocations(source, record.holders[i].allocations);
      if (held && record.holders[i].bytes) add_holder(row, held, record.holders[i].bytes);
    }
  }
  row->count += record.count;
  row->time_ms += profile_ticks_ms(source->profile, record.ticks);
}
