#include "report/writers/standstill_words.h"

#include <ctype.h>

#include "report/support/hash.h"
#include "report/support/map.h"
#include "report/support/words.h"
#include "report/writers/host_words.h"

enum { RANGES_NAMED = 6, GROUPS_NAMED = 4 };

struct group {
  LIST(const struct standing) ranks;
};

struct groups {
  LIST(struct group) largest_first;
};

// A line of the program's own says most, and then the main thread.
static const struct sighting *likeliest_thread(const struct process_row *process) {
  const struct sighting *best = NULL;
  int most = -1;
  if (!process->samples) return NULL;
  LIST_EACH (thread, process->samples->latest) {
    int merit = 2 * stack_has_own_line(thread->at.stack) + (thread->tid == process->pid);
    if (merit > most) most = merit, best = thread;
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

static uint64_t position_key(const struct standing *standing) {
  const struct process_row *process = standing->process;
  struct host_position at = process_position(process);
  uint64_t key[] = {process->state, (uintptr_t)at.call, (uintptr_t)stack_lead(at.stack),
                    (uintptr_t)stack_lead(at.call_before),
                    at.call || at.state == HOST_RUNNABLE ? HOST_RUNNING : at.state};
  return hash_bytes(key, sizeof key, 0);
}

static uint64_t operation_key(const struct standing *standing) {
  return standing->operation ? hash_bytes(standing->operation, sizeof *standing->operation, 0) : 1;
}

static int larger_group_first(const void *first, const void *second) {
  const struct group *a = first, *b = second;
  return descending((double)a->ranks.count, (double)b->ranks.count);
}

static struct groups group_by(struct arena *arena, struct standing *const *ranks, size_t count,
                              uint64_t (*key_of)(const struct standing *)) {
  struct groups groups = {0};
  struct map by_key = {0};
  for (size_t i = 0; i < count; i++) {
    uint64_t key = key_of(ranks[i]);
    struct group *group = map_get(&by_key, key);
    if (!group) {
      if (!map_put(&by_key, key, group = arena_alloc(arena, sizeof *group))) out_of_memory();
      LIST_ADD(arena, groups.largest_first, group);
    }
    LIST_ADD(arena, group->ranks, ranks[i]);
  }
  map_clear(&by_key);
  LIST_SORT(groups.largest_first, larger_group_first);
  return groups;
}

// "rank 2", or "ranks 0-1, 3".
static const char *ranks_words(struct arena *arena, const struct standing *const *ranks,
                               size_t count) {
  const char *text = count > 1 ? "ranks " : "rank ";
  for (size_t first = 0, end = 0, ranges = 0; first < count; first = end) {
    if (ranges++ == RANGES_NAMED)
      return arena_printf(arena, "%s and %s more", text, count_words((double)(count - first)).text);
    for (end++; end < count && (int64_t)ranks[end]->rank - ranks[end - 1]->rank <= 1;) end++;
    text = arena_printf(arena, "%s%s%d", text, first ? ", " : "", ranks[first]->rank);
    if (ranks[end - 1]->rank != ranks[first]->rank)
      text = arena_printf(arena, "%s-%d", text, ranks[end - 1]->rank);
  }
  return text;
}

#define RANKS_WORDS(arena, list)                                                                   \
  ranks_words(arena, (const struct standing *const *)(list).rows, (list).count)

static const char *whereabouts_words(struct arena *arena, const struct group *group) {
  const struct process_row *process = group->ranks.rows[0]->process;
  bool is_one = group->ranks.count == 1;
  if (process->state == PROCESS_EXITED) return is_one ? "has exited" : "have exited";
  struct host_position at = process_position(process);
  const char *verb =
      process->state == PROCESS_RUNNING ? (is_one ? "is" : "are") : (is_one ? "was" : "were");
  return arena_printf(arena, "%s %s", verb,
                      at.stack ? host_position_words(arena, &at) : "in code that was not sampled");
}

static const char *places_words(struct arena *arena, struct standing *const *ranks, size_t count) {
  struct groups groups = group_by(arena, ranks, count, position_key);
  const char *text = "";
  size_t named = 0;
  LIST_EACH (group, groups.largest_first) {
    if (named++ == GROUPS_NAMED)
      return arena_printf(arena, "%s; %s more stand elsewhere", text,
                          count_words((double)count).text);
    count -= group->ranks.count;
    text = arena_printf(arena, "%s%s%s %s", text, *text ? "; " : "",
                        RANKS_WORDS(arena, group->ranks), whereabouts_words(arena, group));
  }
  return text;
}

// Only as much as tells it from `other`.
static const char *operation_words(struct arena *arena, const struct profile_operation *operation,
                                   const struct profile_operation *other) {
  const char *name = collective_kind_name(operation->kind);
  if (operation->kind != other->kind) return name;
  if (operation->bytes != other->bytes)
    return arena_printf(arena, "%s of %s bytes", name, count_words((double)operation->bytes).text);
  if (operation->root != other->root)
    return arena_printf(arena, "%s with root %d", name, operation->root);
  if ((operation->traits ^ other->traits) & COLLECTIVE_QUEUED)
    return arena_printf(arena, "%sblocking %s", operation->traits & COLLECTIVE_QUEUED ? "non-" : "",
                        name);
  return arena_printf(arena, "%s with %s sizes", name,
                      operation->traits & COLLECTIVE_UNEVEN ? "varying" : "equal");
}

static const char *mismatch_words(struct arena *arena, const struct standstill *standstill) {
  struct groups groups =
      group_by(arena, standstill->suspects.rows, standstill->suspects.count, operation_key);
  const struct group *largest = groups.largest_first.rows[0];
  const struct profile_operation *own = largest->ranks.rows[0]->operation,
                                 *usual = standstill->operation;
  struct words number = count_words((double)standstill->number);
  bool is_alike = own->kind == usual->kind && own->bytes == usual->bytes &&
                  own->root == usual->root && own->traits == usual->traits;
  if (is_alike)
    return arena_printf(arena, "%s entered other collectives than the rest, before number %s",
                        RANKS_WORDS(arena, standstill->suspects), number.text);
  // Of two ranks that differ, either may be the wrong one.
  const char *rest = standstill->others.count == 1    ? RANKS_WORDS(arena, standstill->others)
                     : groups.largest_first.count > 1 ? "most others"
                                                      : "the others";
  return arena_printf(arena, "%s entered %s as collective %s, where %s entered %s",
                      RANKS_WORDS(arena, largest->ranks), operation_words(arena, own, usual),
                      number.text, rest, operation_words(arena, usual, own));
}

const char *standstill_cause_words(struct arena *arena, const struct standstill *standstill) {
  if (standstill->kind == STANDSTILL_MISMATCH) return mismatch_words(arena, standstill);
  if (standstill->kind == STANDSTILL_UNEXPLAINED)
    return arena_printf(arena, "ranks have waited %s for each other",
                        time_words(standstill->for_ms).text);
  const struct profile_operation *operation = standstill->operation;
  const char *ranks = RANKS_WORDS(arena, standstill->suspects);
  if (operation && operation->kind == COLLECTIVE_FINALIZE)
    return arena_printf(arena, "%s never entered finalize", ranks);
  return arena_printf(arena, "%s never entered %s %s", ranks,
                      collective_kind_name(operation ? operation->kind : COLLECTIVE_NONE),
                      count_words((double)standstill->number).text);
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
    const struct group alone = {{(const struct standing **)standstill->suspects.rows, 1}};
    cause = arena_printf(arena, "%s; it %s", cause, whereabouts_words(arena, &alone));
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
