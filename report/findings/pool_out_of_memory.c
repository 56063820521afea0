// Requests that a pool refused, and what was live in it then.
#include "report/findings/pools.h"
#include "report/findings/suspects.h"
#include "report/writers/page.h"

enum { HOLDERS_NAMED = 3 };

const char *pool_holders_words(struct arena *arena, const struct pool_failure_row *failure) {
  const char *text = "";
  for (size_t i = 0; i < failure->holders.count && i < HOLDERS_NAMED; i++) {
    const struct pool_holder *holder = failure->holders.rows[i];
    text = arena_printf(arena, "%s%s %s in %s %s%s from %s", text, i ? "," : ":",
                        bytes_words(holder->bytes).text, count_words(holder->count).text,
                        pooled_noun(failure->pool), plural(holder->count),
                        stack_words(arena, holder->stack));
  }
  return text;
}

static bool judge(const struct report *report, struct suspect *suspect) {
  (void)report;
  const struct pool_failure_row *row = suspect->row;
  suspect->finding.severity = row->went_on ? SEVERITY_NOTE : SEVERITY_ERROR;
  return true;
}

static const char *advice_on(const struct pool_failure_row *row) {
  if (pool_failure_is_fragmentation(row)) return "Mend the fragmentation first.";
  if (row->requested_bytes > row->live_bytes)
    return "Check this tensor's shape, or work on a part of it at a time.";
  return "If the largest holder grows, drop its tensors or make them under torch.no_grad(). "
         "Otherwise use a smaller batch, torch.autocast or activation checkpointing. The limit is "
         "the device's free memory, or set_per_process_memory_fraction.";
}

static void describe(struct report *report, struct suspect *suspect) {
  struct arena *arena = &report->arena;
  struct finding *finding = &suspect->finding;
  const struct pool_failure_row *row = suspect->row;
  const char *times = finding->count == 1 ? ""
                                          : arena_printf(arena, " %s times, first",
                                                         count_words(finding->count).text);
  finding->bytes = row->requested_bytes;
  finding->message = arena_printf(
      arena, "%s ran out of memory%s when asked for %s, with %s reserved and %s of that live%s.%s",
      row->stack->operator_name ?: row->pool->pool, times, bytes_words(row->requested_bytes).text,
      bytes_words(row->reserved_bytes).text, bytes_words(row->live_bytes).text,
      pool_holders_words(arena, row), row->went_on ? " The program went on." : "");
  finding->advice = advice_on(row);
}

// The driver refused, but the pool gave back what it was not using and then got what it needed.
static void note_retries(struct report *report) {
  struct finding note = {"out_of_memory", SEVERITY_NOTE, .bytes = NAN, .is_intended = true};
  LIST_EACH (row, report->failures) {
    if (!row->out_of_memory || !pools_explain(report, row->stack)) continue;
    note.count += row->count;
    note.time_ms += row->time_ms;
    note.stack = note.stack ?: row->stack;
  }
  if (!note.count || report->pools.failures.count) return;
  note.message = arena_printf(&report->arena,
                              "The device was full %s time%s. Each time the pool emptied its "
                              "cache, tried again and succeeded.",
                              count_words(note.count).text, plural(note.count));
  note.advice = "Each retry waits for the device. If they are many, set "
                "PYTORCH_CUDA_ALLOC_CONF=expandable_segments:True.";
  bool tells_refusals = report->pools.pools.rows[0]->flags & POOL_HAS_RESERVED;
  if (tells_refusals) finding_add(report, &note);
}

void find_pool_out_of_memory(struct report *report) {
  struct suspects suspects = {report, "out_of_memory", judge, .describe = describe};
  LIST_EACH (row, report->pools.failures) {
    struct finding finding = {
        .count = row->count, .bytes = NAN, .time_ms = NAN, .stack = row->stack};
    suspects_add(&suspects, (struct suspect){finding, row->pool->pool, row->went_on, .row = row});
  }
  suspects_report(&suspects);
  note_retries(report);
}
