#include "tools/top/remarks.h"

#include <string.h>

#include "report/findings/findings.h"
#include "report/support/numbers.h"
#include "report/writers/host_words.h"
#include "report/writers/page.h"

enum { MOST_THREADS = 4, PROCESS_INDENT = 4 };

// Wraps the text. Returns how many lines it added.
static size_t add_remark(struct lines *lines, enum line_style style, size_t indent,
                         const char *text, size_t columns, size_t most) {
  struct arena *arena = &lines->arena;
  size_t count = 0, room = columns > 2 * indent + 2 ? columns - indent : indent + 2;
  for (text = printable(arena, text); *text && count < most; count++) {
    size_t length = text_fitting(text, room);
    const char *space = text[length] && count + 1 < most ? memrchr(text, ' ', length + 1) : NULL;
    if (space) length = space - text;
    struct line line = {style, arena_printf(arena, "%*s%.*s", (int)indent, "", (int)length, text)};
    LIST_ADD(arena, lines->list, arena_copy(arena, &line, sizeof line));
    text += length + strspn(text + length, " ");
  }
  return count;
}

static const char *verdict_words(struct arena *arena, const struct report *report) {
  if (report->window_start_ms == 0 || report->verdict.bound == BOUND_STUCK)
    return report->verdict.message;
  double ms = 0;
  LIST_EACH (process, report->processes) ms = larger(ms, process->totals.wall_ms);
  return arena_printf(arena, "Last %.0f s: %s", ms / 1000, report->verdict.message);
}

static enum line_style verdict_style(const struct report *report) {
  return report->verdict.bound == BOUND_STUCK ? LINE_ALARM : LINE_PLAIN;
}

static const char *place_words(struct arena *arena, const struct stack *stack) {
  return stack_lead(stack) ? arena_printf(arena, " at %s", stack_words(arena, stack)) : "";
}

// The call that it is in, or else where the sampler last saw it.
static const char *thread_position_words(struct arena *arena, const struct report *report,
                                         const struct thread_row *thread) {
  LIST_EACH (call, report->in_progress)
    if (call->tid == thread->tid)
      return arena_printf(arena, "; in %s for %s%s", call->name, time_words(call->for_ms).text,
                          place_words(arena, call->stack));
  if (!thread->process->samples) return "";
  LIST_EACH (seen, thread->process->samples->latest)
    if (seen->tid == thread->tid)
      return arena_printf(arena, "; last seen %s", host_position_words(arena, &seen->at));
  return "";
}

static const char *thread_words(struct arena *arena, const struct report *report,
                                const struct thread_row *thread) {
  enum time_part main_part = 0;
  for (enum time_part part = 0; part < TIME_PART_COUNT; part++)
    if (thread->part_ms[part] > thread->part_ms[main_part]) main_part = part;
  return arena_printf(arena, "%s[%d]: %.0f%% %s%s", thread->name, thread->tid,
                      100 * thread->part_ms[main_part] / thread->wall_ms,
                      main_part == TIME_OWN_CODE ? "own code" : time_part_name(main_part),
                      thread_position_words(arena, report, thread));
}

static int most_time_in_calls_first(const void *first, const void *second) {
  const struct thread_row *a = first, *b = second;
  return descending(a->wall_ms - a->part_ms[TIME_OWN_CODE], b->wall_ms - b->part_ms[TIME_OWN_CODE]);
}

void remark_on_process(struct lines *lines, const struct report *report, size_t columns,
                       size_t most) {
  if (!report || !most) return;
  struct arena *arena = &lines->arena;
  most -= add_remark(lines, verdict_style(report), PROCESS_INDENT, verdict_words(arena, report),
                     columns, 1);
  LIST(struct thread_row) threads = {0};
  LIST_EACH (thread, report->threads)
    if (thread->wall_ms > 0) LIST_ADD(arena, threads, thread);
  LIST_SORT(threads, most_time_in_calls_first);
  for (size_t i = 0; i < threads.count && i < most && i < MOST_THREADS; i++)
    add_remark(lines, LINE_PLAIN, PROCESS_INDENT, thread_words(arena, report, threads.rows[i]),
               columns, 1);
}

void remark_on_job(struct lines *lines, const struct report *job, size_t columns, size_t most) {
  if (!job || job->run_count != 1) return;
  struct arena *arena = &lines->arena;
  const char *verdict =
      arena_printf(arena, "%zu ranks. %s", job->processes.count, verdict_words(arena, job));
  most -= add_remark(lines, verdict_style(job), 0, verdict, columns, most);
  LIST_EACH (finding, job->findings)
    if (!strcmp(finding->rule, "hang") || !strcmp(finding->rule, "slow_rank"))
      most -=
          add_remark(lines, LINE_ALARM, 0,
                     arena_printf(arena, "%s: %s", finding->rule, finding->message), columns, most);
}
