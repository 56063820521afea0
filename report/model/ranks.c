#include "report/model/ranks.h"

#include <math.h>
#include <stdlib.h>

double rank_own_code_ms(const struct rank_row *rank) {
  return time_part_ms(&rank->lead->totals, TIME_OWN_CODE);
}

double rank_communication_ms(const struct rank_row *rank) {
  return time_part_ms(&rank->lead->totals, TIME_COMMUNICATING);
}

static double communication_ms(const struct rank_row *rank) {
  return rank->lead->communication ? rank_communication_ms(rank) : NAN;
}

static double wall_ms(const struct rank_row *rank) { return rank->totals.wall_ms; }

// Those with only a key are fields of the summaries.
static const struct measure {
  const char *key, *label;
  double (*time_ms)(const struct rank_row *rank);
} measures[] = {
    {"wall_time_ms", "wall time", wall_ms},
    {.key = "total_execution_time_ms"},
    {.key = "host_wait_time_ms"},
    {.key = "total_transfer_time_ms"},
    {"own_code_ms", "time in own code", rank_own_code_ms},
    {"communication_ms", "communication time", communication_ms},
    {.key = "gpu_utilization"},
    {.key = "kernel_submissions"},
    {.key = "total_bytes_transferred"},
    {.key = "peak_memory_usage"},
};

static int ascending(const void *first, const void *second) {
  return descending(*(const double *)second, *(const double *)first);
}

void sort_ascending(double *values, size_t count) {
  qsort(values, count, sizeof *values, ascending);
}

// `values` has room for one value for each rank.
static void add_spread(struct report *report, const struct job_row *job,
                       const struct measure *measure, double *values) {
  const struct summary_field *field = summary_field_find(measure->key);
  struct spread_row spread = {.run_index = job->run_index,
                              .key = measure->key,
                              .label = field ? field->label : measure->label,
                              .unit = field ? field->unit : UNIT_MS};
  size_t count = 0;
  LIST_EACH (rank, job->ranks) {
    double value = field ? field->value(&rank->totals) : measure->time_ms(rank);
    if (isnan(value)) continue;
    if (!count || value < spread.min) spread.min = value, spread.min_rank = rank->rank;
    if (!count || value > spread.max) spread.max = value, spread.max_rank = rank->rank;
    values[count++] = value;
  }
  if (!count) return;
  sort_ascending(values, count);
  spread.median = (values[(count - 1) / 2] + values[count / 2]) / 2;
  spread.rank_count = count;
  LIST_ADD(&report->arena, report->spreads, arena_copy(&report->arena, &spread, sizeof spread));
}

static void add_to_rank(struct rank_row *rank, const struct process_row *process) {
  double longest_ms = rank->totals.wall_ms;
  totals_add(&rank->totals, &process->totals);
  rank->totals.wall_ms =
      process->totals.wall_ms > longest_ms ? process->totals.wall_ms : longest_ms;
  rank->process_count++;
  if (!rank->lead || process->totals.calls > rank->lead->totals.calls) rank->lead = process;
}

static void add_job(struct report *report, struct process_row **run, size_t count) {
  struct arena *arena = &report->arena;
  struct job_row job = {.run_index = run[0]->run_index};
  struct rank_row *rank = NULL;
  for (size_t i = 0; i < count; i++) {
    if (run[i]->rank < 0) continue;
    if (!rank || rank->rank != run[i]->rank) {
      rank = arena_alloc(arena, sizeof *rank);
      *rank = (struct rank_row){.rank = run[i]->rank, .processes = &run[i]};
      LIST_ADD(arena, job.ranks, rank);
    }
    add_to_rank(rank, run[i]);
  }
  if (job.ranks.count < 2) return;
  LIST_ADD(arena, report->jobs, arena_copy(arena, &job, sizeof job));
  double *values = arena_alloc(arena, job.ranks.count * sizeof *values);
  for (size_t i = 0; i < sizeof measures / sizeof *measures; i++)
    add_spread(report, &job, &measures[i], values);
}

void settle_ranks(struct report *report) {
  size_t count = report->processes.count;
  struct process_row **processes = report->processes.rows;
  for (size_t first = 0, end = 0; first < count; first = end) {
    while (end < count && processes[end]->run_index == processes[first]->run_index) end++;
    add_job(report, processes + first, end - first);
  }
}
