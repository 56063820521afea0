#include "report/writers/standstill_words.h"

#include <ctype.h>

#include "report/model/rank_words.h"
#include "report/support/hash.h"
#include "report/support/words.h"
#include "report/writers/host_words.h"

enum { GROUPS_NAMED = 4 };

// Prefers a thread on a line of the program's own, and then the main thread.
static const struct sighting *likeliest_thread(const struct process_row *process) {
  const struct sighting *best = NULL;
  int most = -1;
  if (!process->samples) return NULL;
  LIST_EACH (thread, process->samples->latest) {
    int score = 2 * stack_has_own_line(thread->at.stack) + (thread->tid == process->pid);
    if (score > most) most = score, best = thread;
  }
  return best;
}

struct host_position process_position(const struct process_row *process) {
  enum { LEAST_CALL_MS = 200 }; // a rank that polls is in a short call now and then
  const struct sighting *thread = likeliest_thread(process);
  const struct in_progress_row *call = process->communication ? process->communication->call : NULL;
  if (!call || (thread && call->for_ms < LEAST_CALL_MS))
    return thread ? thread->at : (struct host_position){0};
  bool has_better_stack =
      thread && !stack_has_own_line(call->stack) && stack_has_own_line(thread->at.stack);
  return (struct host_position){.call = call->name,
                                .stack = has_better_stack ? thread->at.stack : call->stack};
}

static uint64_t position_key(const struct standstill_rank *standing) {
  const struct process_row *process = standing->process;
  struct host_position at = process_position(process);
  uint64_t key[] = {process->state, (uintptr_t)at.call, (uintptr_t)stack_lead(at.stack),
                    (uintptr_t)stack_lead(at.call_before),
                    at.call || at.state == HOST_RUNNABLE ? HOST_RUNNING : at.state};
  return hash_bytes(key, sizeof key, 0);
}

static const char *group_position_words(struct arena *arena, const struct rank_group *group) {
  const struct process_row *process = group->ranks.rows[0]->process;
  bool is_one = group->ranks.count == 1;
  if (process->state == PROCESS_EXITED) return is_one ? "has exited" : "have exited";
  struct host_position at = process_position(process);
  const char *verb =
      process->state == PROCESS_RUNNING ? (is_one ? "is" : "are") : (is_one ? "was" : "were");
  return arena_printf(arena, "%s %s", verb,
                      at.stack ? host_position_words(arena, &at) : "in code that was not sampled");
}

static const char *places_words(struct arena *arena, struct standstill_rank *const *ranks,
                                size_t count) {
  struct rank_groups groups = group_ranks(arena, ranks, count, position_key);
  const char *text = "";
  size_t named = 0;
  LIST_EACH (group, groups.largest_first) {
    if (named++ == GROUPS_NAMED)
      return arena_printf(arena, "%s; %s more stand elsewhere", text,
                          count_words((double)count).text);
    count -= group->ranks.count;
    text = arena_printf(arena, "%s%s%s %s", text, *text ? "; " : "",
                        RANKS_WORDS(arena, group->ranks), group_position_words(arena, group));
  }
  return text;
}

static const char *sentence(struct arena *arena, const char *text) {
  return *text ? arena_printf(arena, " %c%s.", toupper(*text), text + 1) : "";
}

const char *standstill_words(struct arena *arena, const struct standstill *standstill) {
  const char *cause = standstill_cause_words(arena, standstill), *suspects = "";
  if (standstill->example && !(standstill->example->flags & COMMUNICATOR_WORLD) &&
      standstill->example->size > 0 &&
      (size_t)standstill->example->size < standstill->suspects.count + standstill->others.count)
    cause = arena_printf(arena, "%s in a communicator of %d", cause, standstill->example->size);
  if (standstill->suspects.count == 1 && standstill->kind == STANDSTILL_ABSENT) {
    const struct rank_group alone = {{standstill->suspects.rows, 1}};
    cause = arena_printf(arena, "%s; it %s", cause, group_position_words(arena, &alone));
  } else {
    suspects = places_words(arena, standstill->suspects.rows, standstill->suspects.count);
  }
  const char *others = places_words(arena, standstill->others.rows, standstill->others.count);
  if (*others && standstill->kind == STANDSTILL_ABSENT)
    others =
        arena_printf(arena, "after %s of waiting, %s", time_words(standstill->for_ms).text, others);
  return arena_printf(arena, "%s%s%s", sentence(arena, cause) + 1, sentence(arena, suspects),
                      sentence(arena, others));
}
