// gputrace check
#include <stdlib.h>
#include <string.h>

#include "report/model/merge.h"
#include "tools/check/verdict.h"
#include "tools/load.h"
#include "tools/nearest.h"
#include "tools/verb.h"

struct condition {
  const char *flag, *text;
};

static struct arena arena;
static LIST(struct condition) conditions;
static char *baseline_path;
static const char *tolerance, *severity;
static suppression_list suppressions;
static bool has_suppressions;

static void take_condition(const struct flag *flag, const char *value) {
  struct condition condition = {flag->name, value};
  LIST_ADD(&arena, conditions, arena_copy(&arena, &condition, sizeof condition));
}

static void take_rules(const struct flag *flag, const char *value) {
  static const char separators[] = ", \t\r\n";
  size_t before = conditions.count;
  for (size_t length; *(value += strspn(value, separators)); value += length) {
    length = strcspn(value, separators);
    take_condition(flag, arena_copy(&arena, value, length));
  }
  if (conditions.count == before) fail("--fail-on needs a rule, such as leak");
}

static void take_baseline(const struct flag *flag, const char *value) {
  if (baseline_path) fail("--%s is given twice", flag->name);
  baseline_path = arena_copy(&arena, value, strlen(value));
}

static void take_tolerance(const struct flag *flag, const char *value) {
  (void)flag;
  tolerance = trimmed(&arena, value, strlen(value));
}

static void take_severity(const struct flag *flag, const char *value) {
  (void)flag;
  severity = trimmed(&arena, value, strlen(value));
}

static void take_suppressions(const struct flag *flag, const char *value) {
  (void)flag;
  has_suppressions = true;
  suppressions_read(&arena, &suppressions, arena_copy(&arena, value, strlen(value)));
}

static enum severity least_severity(void) {
  if (!severity) return SEVERITY_NOTE;
  for (enum severity each = SEVERITY_ERROR; each <= SEVERITY_NOTE; each++)
    if (is_typed_as(severity_name(each), severity)) return each;
  fail("--severity needs error, warning or note, not '%s'", severity);
}

static void judge_all(struct verdict *verdict) {
  bool names_a_rule = false;
  LIST_EACH (condition, conditions) {
    if (!strcmp(condition->flag, "fail-on"))
      names_a_rule |= judge_rule(verdict, condition->text);
    else
      judge_limit(verdict, condition->text, !strcmp(condition->flag, "max"));
  }
  if (severity && !names_a_rule) judge_every_rule(verdict);
  if (has_suppressions && !severity && !names_a_rule)
    fail("--suppressions needs findings to check: give --fail-on RULE or --severity");
  if (!baseline_path) return;
  double percent = tolerance ? figure_parse(tolerance, UNIT_PERCENT, "--tolerance") : 0;
  struct side baseline = side_load(baseline_path);
  judge_baseline(verdict, &baseline, percent);
  side_release(&baseline);
}

// A run that was cut short does less, and so would pass too easily.
static void warn_of_unfinished(const struct report *report) {
  size_t count = 0;
  LIST_EACH (process, report->processes) count += process->state != PROCESS_EXITED;
  if (count)
    notice("%zu of %zu processes did not exit normally, so their counts may be short and only "
           "leaks that grew are known; --fail-on unfinished makes that a failure",
           count, report->processes.count);
}

static int run(int count, char **paths) {
  if (!count) fail("check needs a profile, or a directory of them");
  if (tolerance && !baseline_path) fail("--tolerance needs --baseline");
  if (!conditions.count && !baseline_path && !severity)
    fail("nothing to check: give --max, --min, --baseline, --fail-on or --severity");
  char *text;
  size_t size;
  struct verdict verdict = {.least_severity = least_severity(),
                            .suppressions = suppressions,
                            .report = report_load(paths, count),
                            .out = allocated(open_memstream(&text, &size))};
  judge_all(&verdict);
  if (fclose(verdict.out)) out_of_memory();
  if (verdict.doubt && verdict.failed == verdict.doubtful_failures) fail("%s", verdict.doubt);
  name_unused_suppressions(&verdict);
  if (!verdict.failed) warn_of_unfinished(verdict.report);
  printf("%s%zu passed, %zu failed\n", text, verdict.passed, verdict.failed);
  free(text);
  report_destroy(verdict.report);
  arena_clear(&arena);
  return verdict.failed ? STATUS_CHECK_FAILED : STATUS_FINE;
}

static const struct flag flags[] = {
    {"max", 0, "KEY=VALUE", "fail if the figure is above VALUE", .take = take_condition},
    {"min", 0, "KEY=VALUE", "fail if the figure is below VALUE", .take = take_condition},
    {"baseline", 0, "PATH", "fail if a count or size grew from this saved JSON report or profile",
     .take = take_baseline},
    {"tolerance", 0, "PERCENT", "let them grow by this much (0 unless given)",
     .take = take_tolerance},
    {"fail-on", 0, "RULE,...", "fail on a finding of these rules, on gaps or on unfinished",
     .take = take_rules},
    {"severity", 0, "LEVEL",
     "count only findings of at least LEVEL (note, warning or error); with no rule named, those of "
     "every rule",
     .take = take_severity},
    {"suppressions", 0, "FILE", "pass over the findings that FILE lists, one RULE:PATTERN a line",
     .take = take_suppressions},
    GROUP_FLAG,
    {0},
};

const struct verb check_verb = {
    .name = "check",
    .operands = "PATH...",
    .summary = "pass or fail a run, as a gate for CI",
    .description =
        "Merges the profiles, and prints a line for each condition. KEY is a field of the three "
        "summaries, such as peak_memory_usage or kernel_submissions, or a kernel group. Sizes may "
        "be typed as 64K or 1.5GiB, and times as 40us or 1.5s; a bare time is in milliseconds.\n"
        "The exit status is 0 if all conditions hold and 1 if one does not. It is 2 if there is no "
        "profile, or if a condition is about something that the run did not measure, or counted "
        "only in part.",
    .flags = flags,
    .run = run,
};
