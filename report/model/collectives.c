#include "report/model/source.h"
#include "report/model/standstill.h"
#include "report/support/words.h"

enum { MOST_CLOCK_SKEW_MS = 5000, RECORDS_SEARCHED = 64 };

enum table { ROWS, OPERATIONS };

const char *collective_kind_name(unsigned kind) {
  static const char *const names[COLLECTIVE_KIND_COUNT] = {
      [COLLECTIVE_BARRIER] = "barrier",
      [COLLECTIVE_BROADCAST] = "broadcast",
      [COLLECTIVE_REDUCE] = "reduce",
      [COLLECTIVE_ALL_REDUCE] = "all-reduce",
      [COLLECTIVE_REDUCE_SCATTER] = "reduce-scatter",
      [COLLECTIVE_SCAN] = "scan",
      [COLLECTIVE_GATHER] = "gather",
      [COLLECTIVE_ALL_GATHER] = "all-gather",
      [COLLECTIVE_SCATTER] = "scatter",
      [COLLECTIVE_ALL_TO_ALL] = "all-to-all",
      [COLLECTIVE_NEIGHBOURS] = "neighbour exchange",
      [COLLECTIVE_SPLIT] = "communicator creation",
      [COLLECTIVE_FINALIZE] = "finalize"};
  return kind < COLLECTIVE_KIND_COUNT && names[kind] ? names[kind] : "collective";
}

// The record that counts them is written right after the calls row.
bool call_communicates(const struct source *source, profile_ref calls) {
  const struct profile *profile = source->profile;
  size_t first = profile_index(profile, calls);
  struct profile_collective_calls record;
  for (size_t i = first; i < profile->record_count && i < first + RECORDS_SEARCHED; i++)
    if (PROFILE_READ(profile, profile->records[i], RECORD_COLLECTIVE_CALLS, &record) &&
        record.calls == calls)
      return true;
  return false;
}

static double ms_into_run(const struct source *source, uint64_t tick) {
  uint64_t start = source->profile->header.start_tick;
  return tick > start ? profile_ticks_ms(source->profile, tick - start) : 0;
}

// Only a process's own clock is used, since those of two hosts may differ.
static double ms_since(const struct source *source, uint64_t tick) {
  const struct process_row *process = source->process;
  return larger(process->window_start_ms + process->totals.wall_ms - ms_into_run(source, tick), 0);
}

static struct process_communication *communication_of(struct source *source) {
  struct process_row *process = source->process;
  if (!process->communication) {
    process->communication = arena_alloc(&source->report->arena, sizeof *process->communication);
    process->communication->quiet_ms = ms_since(source, 0);
  }
  return process->communication;
}

static void merge_function(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_collective_calls record;
  struct profile_calls calls;
  PROFILE_READ(source->profile, ref, RECORD_COLLECTIVE_CALLS, &record);
  PROFILE_READ(source->profile, record.calls, RECORD_CALLS, &calls);
  const struct source_api *api = source_api(source, calls.api);
  if (!api) return;
  struct process_communication *communication = communication_of(source);
  communication->quiet_ms = smaller(communication->quiet_ms, ms_since(source, record.last_tick));
  if (!record.count) return;
  const char *name = source_text(source, calls.name, "(unknown)");
  bool is_new;
  struct collective_row *row =
      row_for(report, INDEX_COLLECTIVES, KEY(ROWS, ID(api->name), ID(name)), sizeof *row, &is_new);
  if (is_new) LIST_ADD(&report->arena, report->collectives.rows, row);
  *row =
      (struct collective_row){api->name, name, row->count + record.count, row->bytes + record.bytes,
                              row->time_ms + profile_ticks_ms(source->profile, record.ticks)};
}

// Members nearly always have the same operations, and there may be 10,000 members, so they share a
// copy.
static const struct profile_operation *
shared_operations(struct report *report, const struct profile_communicator *record) {
  bool is_new;
  void *copy = row_for(report, INDEX_COLLECTIVES,
                       hash_bytes(record->latest, sizeof record->latest, OPERATIONS),
                       sizeof record->latest, &is_new);
  return is_new ? memcpy(copy, record->latest, sizeof record->latest) : copy;
}

static void merge_member(struct source *source, profile_ref ref) {
  struct report *report = source->report;
  struct profile_communicator record;
  PROFILE_READ(source->profile, ref, RECORD_COMMUNICATOR, &record);
  const struct source_api *api = source_api(source, record.api);
  if (!api || !record.id || record.size == 1) return;
  struct member member = {source->process,
                          api->name,
                          record.id,
                          record.flags,
                          record.member,
                          record.size,
                          record.entered,
                          shared_operations(report, &record),
                          ms_since(source, record.last_tick),
                          profile_ticks_ms(source->profile, record.longest_pauses[1]),
                          (double)source->process->start_unix_ns / 1e6 +
                              ms_into_run(source, record.created_tick)};
  LIST_ADD(&report->arena, report->collectives.members,
           arena_copy(&report->arena, &member, sizeof member));
  const struct profile_operation *latest = member_operation(&member, member.entered);
  communication_of(source)->queues |= latest && latest->traits & COLLECTIVE_QUEUED;
}

void merge_collectives(struct source *source, enum profile_record_type type, profile_ref ref) {
  (type == RECORD_COMMUNICATOR ? merge_member : merge_function)(source, ref);
}

void close_collectives(struct source *source) {
  const struct report *report = source->report;
  struct process_communication *communication = source->process->communication;
  for (size_t i = report->in_progress.count;
       communication && i-- && report->in_progress.rows[i]->process == source->process;) {
    struct in_progress_row *call = report->in_progress.rows[i], *best = communication->call;
    int score = (call->part == TIME_COMMUNICATING) - (best && best->part == TIME_COMMUNICATING);
    if (!best || score > 0 || (!score && call->for_ms > best->for_ms)) communication->call = call;
  }
}

static int longest_first(const void *first, const void *second) {
  const struct collective_row *a = first, *b = second;
  return descending(a->time_ms, b->time_ms);
}

static int ascending(uint64_t first, uint64_t second) {
  return (first > second) - (first < second);
}

static int by_communicator(const struct member *a, const struct member *b) {
  return ascending(a->process->run_index, b->process->run_index) ?: ascending(a->id, b->id);
}

static int by_communicator_and_progress(const void *first, const void *second) {
  const struct member *a = first, *b = second;
  return by_communicator(a, b) ?: ascending(a->entered, b->entered) ?: ascending(a->process->rank, b->process->rank);
}

// The ranks of a job leave the call that makes its first communicator at about one moment.
static void compare_clocks(struct report *report, struct member *const *members, size_t count) {
  const struct member *first = members[0], *last = first;
  for (size_t i = 1; i < count; i++) {
    if (members[i]->created_unix_ms < first->created_unix_ms) first = members[i];
    if (members[i]->created_unix_ms > last->created_unix_ms) last = members[i];
  }
  double skew_ms = last->created_unix_ms - first->created_unix_ms;
  bool is_known = false;
  LIST_EACH (gap, report->gaps) is_known |= !strcmp(gap->code, "unsynchronised_clocks");
  if (skew_ms > MOST_CLOCK_SKEW_MS && first->process->host != last->process->host && !is_known)
    report_add_gap(report, "unsynchronised_clocks",
                   "the clock of %s seems to be %s ahead of that of %s, so start times and "
                   "timelines do not line up; findings compare only durations",
                   last->process->host, time_words(skew_ms).text, first->process->host);
}

void settle_collectives(struct report *report) {
  struct collectives_tables *tables = &report->collectives;
  LIST_SORT(tables->rows, longest_first);
  LIST_SORT(tables->members, by_communicator_and_progress);
  struct member **members = tables->members.rows;
  LIST(struct communicator_members) communicators = {0};
  for (size_t first = 0, end = 0; first < tables->members.count; first = end) {
    while (end < tables->members.count && !by_communicator(members[first], members[end])) end++;
    struct communicator_members communicator = {members + first, end - first};
    LIST_ADD(&report->arena, communicators,
             arena_copy(&report->arena, &communicator, sizeof communicator));
    if (members[first]->size) compare_clocks(report, members + first, end - first);
  }
  find_standstills(report, communicators.rows, communicators.count);
}
