#include "report/model/rank_words.h"

#include "report/support/hash.h"
#include "report/support/map.h"
#include "report/support/words.h"

enum { RANGES_NAMED = 6 };

static uint64_t operation_key(const struct standstill_rank *standing) {
  return standing->operation ? hash_bytes(standing->operation, sizeof *standing->operation, 0) : 1;
}

static int larger_group_first(const void *first, const void *second) {
  const struct rank_group *a = first, *b = second;
  return descending((double)a->ranks.count, (double)b->ranks.count);
}

struct rank_groups group_ranks(struct arena *arena, struct standstill_rank *const *ranks,
                               size_t count, uint64_t (*key_of)(const struct standstill_rank *)) {
  struct rank_groups groups = {0};
  struct map by_key = {0};
  for (size_t i = 0; i < count; i++) {
    uint64_t key = key_of(ranks[i]);
    struct rank_group *group = map_get(&by_key, key);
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

const char *ranks_words(struct arena *arena, struct standstill_rank *const *ranks, size_t count) {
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

// Describes the operation in only as much detail as tells it from `other`.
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
  struct rank_groups groups =
      group_ranks(arena, standstill->suspects.rows, standstill->suspects.count, operation_key);
  if (!groups.largest_first.count) return "the ranks entered different collectives";
  const struct rank_group *largest = groups.largest_first.rows[0];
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
