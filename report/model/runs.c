#include "report/model/runs.h"

#include <stdlib.h>

#include "report/model/source.h"
#include "report/support/words.h"

enum { RANGES_NAMED = 12 };

struct run_member run_member_of(const struct profile *profile) {
  const struct profile_header *header = &profile->header;
  return (struct run_member){.run = header->run,
                             .job = header->job,
                             .batch = header->batch,
                             .rank = header->rank,
                             .rank_count = header->rank_count,
                             .start_unix_ns = header->start_unix_ns,
                             .wall_ms = profile_wall_ms(profile)};
}

// While runs are joined, run_index leads to another member of the same run, or to itself.
static size_t root_of(struct run_member *members, size_t i) {
  while (members[i].run_index != i)
    i = members[i].run_index = members[members[i].run_index].run_index;
  return i;
}

static void join(struct run_member *members, const struct run_member *a,
                 const struct run_member *b) {
  size_t first = root_of(members, a - members), second = root_of(members, b - members);
  members[second].run_index = first;
}

static int earliest_first(const void *first, const void *second) {
  const struct run_member *a = first, *b = second;
  return (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

static double end_ns(const struct run_member *member) {
  return (double)member->start_unix_ns + member->wall_ms * 1e6;
}

static void join_runs(struct run_member *members, struct run_member **by_start, size_t count) {
  struct map by_id = {0}, last_to_end = {0};
  for (size_t i = 0; i < count; i++) {
    struct run_member *member = by_start[i];
    uint64_t id = member->job ? KEY(member->job) : KEY(member->batch, member->run);
    const struct run_member *other = map_get(&by_id, id);
    if (other) join(members, other, member);
    index_put(&by_id, id, member);
    if (member->job || member->rank < 0) continue;
    uint64_t size = KEY(member->batch, member->rank_count);
    other = map_get(&last_to_end, size);
    if (other && (double)member->start_unix_ns <= end_ns(other)) join(members, other, member);
    if (!other || end_ns(member) > end_ns(other)) index_put(&last_to_end, size, member);
  }
  map_clear(&by_id);
  map_clear(&last_to_end);
}

size_t runs_number(struct run_member *members, size_t count) {
  struct arena scratch = {0};
  struct run_member **by_start = arena_alloc(&scratch, count * sizeof *by_start);
  for (size_t i = 0; i < count; i++) (by_start[i] = &members[i])->run_index = i;
  list_sort(by_start, count, earliest_first);
  join_runs(members, by_start, count);

  size_t *numbers = arena_alloc(&scratch, count * sizeof *numbers), runs = 0;
  for (size_t i = 0; i < count; i++) {
    size_t at = by_start[i] - members, root = root_of(members, at);
    if (!numbers[root]) numbers[root] = ++runs;
    numbers[at] = numbers[root];
  }
  for (size_t i = 0; i < count; i++) members[i].run_index = numbers[i] - 1;
  arena_clear(&scratch);
  return runs;
}

static int by_run_rank_and_start(const void *first, const void *second) {
  const struct process_row *a = first, *b = second;
  if (a->run_index != b->run_index) return a->run_index < b->run_index ? -1 : 1;
  if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
  return (a->start_unix_ns > b->start_unix_ns) - (a->start_unix_ns < b->start_unix_ns);
}

struct missing {
  const char *list;
  size_t ranges;
  int64_t count;
};

static void note_missing(struct arena *arena, struct missing *missing, int64_t from, int64_t end) {
  if (from >= end) return;
  const char *comma = missing->ranges ? ", " : "";
  missing->count += end - from;
  if (missing->ranges++ >= RANGES_NAMED) return;
  missing->list = end - from == 1
                      ? arena_printf(arena, "%s%s%jd", missing->list, comma, (intmax_t)from)
                      : arena_printf(arena, "%s%s%jd-%jd", missing->list, comma, (intmax_t)from,
                                     (intmax_t)end - 1);
}

// `run` is in the order of its ranks.
static void check_ranks(struct report *report, struct process_row **run, size_t count) {
  struct missing missing = {.list = ""};
  int64_t next = 0, expected = 0;
  for (size_t i = 0; i < count; i++)
    if (run[i]->rank >= 0 && run[i]->rank_count > expected) expected = run[i]->rank_count;
  for (size_t i = 0; i < count; i++) {
    const struct process_row *process = run[i];
    if (process->rank < 0) continue;
    if (process->state == PROCESS_UNFINISHED)
      report_add_gap(report, "unfinished_rank",
                     "rank %d (pid %d on %s) ended without exit handlers; its figures stop there",
                     process->rank, process->pid, process->host);
    if (process->rank >= expected) continue;
    note_missing(&report->arena, &missing, next, process->rank);
    next = (int64_t)process->rank + 1;
  }
  note_missing(&report->arena, &missing, next, expected);
  if (missing.count)
    report_add_gap(report, "missing_rank", "of %jd ranks, there is no profile of rank%s %s%s",
                   (intmax_t)expected, plural((double)missing.count), missing.list,
                   missing.ranges > RANGES_NAMED ? " and more" : "");
}

bool report_is_of_one_rank(const struct report *report) {
  LIST_EACH (process, report->processes)
    if (process->rank_count < 2 || process->rank != report->processes.rows[0]->rank) return false;
  return true;
}

void settle_runs(struct report *report) {
  size_t count = report->processes.count;
  struct process_row **processes = report->processes.rows;
  struct run_member *members = arena_alloc(&report->arena, count * sizeof *members);
  for (size_t i = 0; i < count; i++) {
    const struct process_row *p = processes[i];
    members[i] = (struct run_member){.run = p->run,
                                     .job = p->job,
                                     .batch = p->batch,
                                     .rank = p->rank,
                                     .rank_count = p->rank_count,
                                     .start_unix_ns = p->start_unix_ns,
                                     .wall_ms = p->totals.wall_ms};
  }
  report->run_count = runs_number(members, count);
  for (size_t i = 0; i < count; i++) processes[i]->run_index = members[i].run_index;
  LIST_SORT(report->processes, by_run_rank_and_start);
  if (report->is_at_end && report_is_of_one_rank(report)) return;
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && processes[end]->run_index == processes[first]->run_index) end++;
    check_ranks(report, processes + first, end - first);
  }
}
