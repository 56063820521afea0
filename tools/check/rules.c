// --fail-on and --severity
#include <string.h>

#include "report/findings/findings.h"
#include "report/writers/page.h"
#include "tools/check/verdict.h"
#include "tools/nearest.h"
#include "tools/verb.h"

static void judge_gaps(struct verdict *verdict) {
  LIST_EACH (gap, verdict->report->gaps)
    verdict_add(verdict, false, "gaps: %s: %s", gap->code, gap->why);
  if (!verdict->report->gaps.count) verdict_add(verdict, true, "no gaps");
}

static void judge_unfinished(struct verdict *verdict) {
  size_t failed = verdict->failed;
  LIST_EACH (process, verdict->report->processes)
    if (process->state != PROCESS_EXITED)
      verdict_add(verdict, false, "unfinished: the state of pid %d on %s is %s: %s", process->pid,
                  process->host, process_state_name(process->state), process->command);
  if (verdict->failed == failed) verdict_add(verdict, true, "no process is unfinished");
}

// A rule that had nothing to go on has not passed.
static void require_evidence(const struct report *report, const struct rule *rule) {
  const struct work_totals *kernels = &report->totals.kernels;
  if (rule->needs & NEEDS_DEVICE_TIMES && kernels->submitted &&
      !(kernels->timed || kernels->time_ms > 0))
    fail("%s cannot be checked: this run has no device times", rule->name);
  LIST_EACH (process, report->processes) {
    if (rule->needs & NEEDS_FORMAT_2 && !(process->features & FEATURE_HISTORY))
      fail("%s cannot be checked: a profile of format 1 lacks what it needs; trace again",
           rule->name);
    if (rule->needs & NEEDS_HASHED_COPIES && !(process->flags & PROFILE_HASHED_COPIES))
      fail("%s cannot be checked: trace with --hash-copies or GPUTRACE_HASH_COPIES=on", rule->name);
  }
}

// True if it would have failed, but is suppressed.
static bool judge_finding(struct verdict *verdict, const struct finding *finding) {
  struct arena *arena = &verdict->report->arena;
  const struct stack *stack;
  if (finding->is_intended || finding->severity > verdict->least_severity) return false;
  if (suppressions_cover(&verdict->suppressions, finding, &stack)) return true;
  const char *place =
      stack_lead(stack) ? arena_printf(arena, " at %s", stack_words(arena, stack)) : "";
  verdict_add(verdict, false, "%s%s: %s", finding->rule, place, finding->message);
  return false;
}

// `named` is NULL for all rules. A rule that is named fails even where a report shows the cause in
// place of its finding.
static void judge_findings(struct verdict *verdict, const struct rule *named) {
  const char *rule = named ? named->name : NULL;
  struct report *report = verdict->report;
  struct arena *arena = &report->arena;
  size_t failed = verdict->failed, suppressed = 0;
  LIST_EACH (finding, report->findings) {
    if (!rule || !strcmp(finding->rule, rule)) suppressed += judge_finding(verdict, finding);
    LIST_EACH (symptom, finding->symptoms)
      if (rule && !strcmp(symptom->rule, rule)) suppressed += judge_finding(verdict, symptom);
  }
  if (verdict->failed > failed) return;
  if (named) require_evidence(report, named);
  doubt_if_short(verdict, rule ?: "findings");
  static const char *const ranges[] = {[SEVERITY_ERROR] = " that is an error",
                                       [SEVERITY_WARNING] = " that is a warning or an error",
                                       [SEVERITY_NOTE] = ""};
  verdict_add(verdict, true, "no %s%s%s", rule ?: "finding", ranges[verdict->least_severity],
              suppressed ? arena_printf(arena, " (%zu suppressed)", suppressed) : "");
}

void judge_every_rule(struct verdict *verdict) { judge_findings(verdict, NULL); }

bool judge_rule(struct verdict *verdict, const char *name) {
  struct nearest nearest = {.typed = name};
  if (nearest_offer(&nearest, "gaps")) return judge_gaps(verdict), false;
  if (nearest_offer(&nearest, "unfinished")) return judge_unfinished(verdict), false;
  const char *all = "gaps, unfinished";
  for (const struct rule *rule = finding_rules; rule->name; rule++) {
    if (nearest_offer(&nearest, rule->name)) return judge_findings(verdict, rule), true;
    all = arena_printf(&verdict->report->arena, "%s, %s", all, rule->name);
  }
  const char *guess = nearest_guess(&verdict->report->arena, &nearest);
  if (*guess) fail("unknown rule '%s'%s", name, guess);
  fail("unknown rule '%s'; the rules are %s", name, all);
}

void name_unused_suppressions(struct verdict *verdict) {
  const struct stack *unlisted;
  LIST_EACH (finding, verdict->report->findings) {
    suppressions_cover(&verdict->suppressions, finding, &unlisted);
    LIST_EACH (symptom, finding->symptoms)
      suppressions_cover(&verdict->suppressions, symptom, &unlisted);
  }
  LIST_EACH (entry, verdict->suppressions)
    if (!entry->matched)
      notice("%s, line %zu: '%s' matched no finding", entry->path, entry->line, entry->text);
}
