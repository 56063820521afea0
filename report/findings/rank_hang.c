#include "report/findings/rank_hang.h"

#include "report/findings/findings.h"
#include "report/writers/standstill_words.h"

static const char *advice_for(const struct standstill *standstill) {
  if (standstill->kind == STANDSTILL_MISMATCH)
    return "All members of a communicator must enter the same collectives, in the same order and "
           "with the same sizes: look for a branch, a loop or a shape that depends on the rank.";
  if (!standstill->suspects.count)
    return "All ranks that left a profile are waiting: look for a send and a receive that do not "
           "match, for ranks that each wait for the other, or for a rank that left no profile.";
  if (standstill->suspects.rows[0]->process->state == PROCESS_EXITED)
    return "Find out why it ended early, such as an error or a smaller share of the data.";
  return "Find what keeps that rank there. The others are only waiting for it.";
}

void find_rank_hang(struct report *report) {
  LIST_EACH (standstill, report->collectives.standstills) {
    const struct process_row *subject =
        standstill->suspects.count ? standstill->suspects.rows[0]->process : standstill->waiting;
    const struct stack *stack = process_position(subject).stack;
    if (!stack_lead(stack)) stack = process_position(standstill->waiting).stack;
    // Ranks that are still running may yet go on, unless they disagree.
    bool is_final = standstill->kind == STANDSTILL_MISMATCH ||
                    standstill->waiting->state == PROCESS_EXITED ||
                    standstill->waiting->state == PROCESS_UNFINISHED;
    finding_add(report, &(struct finding){.rule = "hang",
                                          .severity = is_final ? SEVERITY_ERROR : SEVERITY_WARNING,
                                          .message = standstill_words(&report->arena, standstill),
                                          .advice = advice_for(standstill),
                                          .count = (double)(standstill->suspects.count ?: 1),
                                          .bytes = NAN,
                                          .time_ms = standstill->for_ms,
                                          .stack = stack_lead(stack) ? stack : NULL});
  }
}
