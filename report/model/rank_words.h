// Sets of ranks, and the cause of a standstill, in words.
#pragma once

#include "report/model/standstill.h"

struct rank_group {
  LIST(struct standstill_rank) ranks;
};

struct rank_groups {
  LIST(struct rank_group) largest_first;
};

struct rank_groups group_ranks(struct arena *arena, struct standstill_rank *const *ranks,
                               size_t count, uint64_t (*key_of)(const struct standstill_rank *));

// "rank 2", or "ranks 0-1, 3".
const char *ranks_words(struct arena *arena, struct standstill_rank *const *ranks, size_t count);
#define RANKS_WORDS(arena, list) ranks_words(arena, (list).rows, (list).count)

// "rank 2 never entered all-reduce 1,041": no capital and no full stop.
const char *standstill_cause_words(struct arena *arena, const struct standstill *standstill);
