#include "report/findings/findings.h"

#include "report/findings/cost.h"
#include "report/findings/pools.h"
#include "report/findings/rules.h"
#include "report/findings/symptoms.h"

// The last two rules must stay last: they explain what the others have left unexplained.
static const struct {
  const char *name;
  void (*find)(struct report *report);
} rules[] = {
    {"leak", find_leak},
    {"object_leak", find_object_leak},
    {"out_of_memory", find_out_of_memory},
    {"failed_call", find_failed_call},
    {"fragmentation", find_fragmentation},
    {"hang", find_hang},
    {"allocation_churn", find_allocation_churn},
    {"small_copies", find_small_copies},
    {"repeated_upload", find_repeated_upload},
    {"round_trip", find_round_trip},
    {"pageable_copy", find_pageable_copy},
    {"wait_per_launch", find_wait_per_launch},
    {"recompilation", find_recompilation},
    {"launch_shape", find_launch_shape},
    {"slowdown", find_slowdown},
    {"cpu_fallback", find_cpu_fallback},
    {"placement", find_placement},
    {"slow_rank", find_slow_rank},
    {"hot_spot", find_hot_spot},
    {"idle_device", find_idle_device},
    {NULL, NULL},
};

const char *finding_rule_name(size_t index) { return rules[index].name; }

void finding_add(struct report *report, const struct finding *finding) {
  LIST_ADD(&report->arena, report->findings, arena_copy(&report->arena, finding, sizeof *finding));
}

const char *severity_name(enum severity severity) {
  static const char *const names[] = {"error", "warning", "note"};
  return names[severity];
}

// True for the finding that sums up the places that a rule had no room for.
static bool is_remainder(const struct finding *finding) {
  return !finding->stack && finding->places.count;
}

int finding_order(const void *first, const void *second) {
  const struct finding *a = first, *b = second;
  if (a->severity != b->severity) return a->severity < b->severity ? -1 : 1;
  if (is_remainder(a) != is_remainder(b)) return is_remainder(a) ? 1 : -1;
  return descending(saving_of(a), saving_of(b)) ?: descending(a->time_ms, b->time_ms) ?: descending(a->bytes, b->bytes) ?: descending(a->count, b->count);
}

static double ranks_side_by_side(const struct report *report) {
  size_t ranks = 0;
  LIST_EACH (process, report->processes) ranks += process->rank >= 0;
  return larger((double)ranks / larger((double)report->run_count, 1), 1);
}

void findings_compute(struct report *report) {
  for (size_t i = 0; rules[i].name; i++) rules[i].find(report);
  fold_symptoms(report);
  // Rules add up over processes, but the ranks of a job save their time side by side.
  double ranks = ranks_side_by_side(report);
  LIST_EACH (finding, report->findings) {
    finding->saving_ms[0] /= ranks;
    finding->saving_ms[1] /= ranks;
  }
  LIST_SORT(report->findings, finding_order);
}
