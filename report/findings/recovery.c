#include "report/findings/recovery.h"

#include <string.h>

#include "report/findings/rules.h"
#include "report/support/hash.h"

enum { RETRY_LIMIT = 8 };

// True for a call that returns something that the program goes on to use, so that a failure can
// hardly go unnoticed. A launch, copy or free that fails just does not happen.
static bool asks_for_something(const char *function) {
  static const char *const verbs[] = {"Create", "Get",  "Alloc", "alloc",  "Build", "Compile",
                                      "Link",   "Load", "Query", "Enable", "Init",  "Register"};
  for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
    if (strstr(function, verbs[i])) return true;
  return false;
}

static uint64_t key_of(const char *function, const struct stack *stack) {
  return hash_pair((uintptr_t)function, stack_place(stack));
}

static bool recovered(const struct clue_row *clue, const struct map *succeeded) {
  if (exited_with_error(clue->process) && !clue->aftermath.later_launches) return false;
  bool was_retried = map_get(succeeded, key_of(clue->function, clue->stack));
  if (!asks_for_something(clue->function))
    return was_retried && clue->aftermath.later_successes && clue->count <= RETRY_LIMIT;
  return clue->aftermath.later_successes || clue->aftermath.later_launches;
}

static uint64_t failure_key(const char *function, const struct stack *stack, int status) {
  return hash_pair(hash_pair((uintptr_t)function, (uintptr_t)stack), (uint32_t)status);
}

static void put(struct map *map, uint64_t key, const void *value) {
  if (!map_put(map, key, (void *)value)) out_of_memory();
}

void suspects_add_failures(struct suspects *suspects, bool out_of_memory) {
  struct report *report = suspects->report;
  if (!report->failures.count) return;
  struct map succeeded = {0}, recoveries = {0};
  LIST_EACH (site, report->sites)
    if (site->kind != SITE_OTHER) put(&succeeded, key_of(site->function, site->stack), site);
  LIST_EACH (clue, report->evidence.clues) {
    if (clue->kind != CLUE_AFTERMATH || !recovered(clue, &succeeded)) continue;
    uint64_t key = failure_key(clue->function, clue->stack, clue->aftermath.status);
    put(&recoveries, key, (void *)((uintptr_t)map_get(&recoveries, key) + clue->count));
  }
  LIST_EACH (row, report->failures) {
    if (row->out_of_memory != out_of_memory) continue;
    if (out_of_memory && pools_explain(report, row->stack)) continue; // see pools.h
    uint64_t recovered_count =
        (uintptr_t)map_get(&recoveries, failure_key(row->function, row->stack, row->status));
    struct finding finding = {
        .count = row->count, .bytes = NAN, .time_ms = row->time_ms, .stack = row->stack};
    suspects_add(suspects,
                 (struct suspect){finding, row->function, (uint32_t)row->status,
                                  recovered_count < row->count ? row->count - recovered_count : 0,
                                  .row = row});
  }
  map_clear(&succeeded);
  map_clear(&recoveries);
}

bool judge_failures(const struct report *report, struct suspect *suspect) {
  (void)report;
  suspect->finding.severity = suspect->tally ? SEVERITY_ERROR : SEVERITY_NOTE;
  return true;
}
