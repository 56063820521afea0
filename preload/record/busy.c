#include "preload/record/busy.h"

#include <string.h>

#include "preload/process.h"
#include "preload/record/stretches.h"

SLOW_PATH static void coarsen_older_half(struct busy *busy) {
  enum { HALF = BUSY_STRETCHES / 2 };
  struct stretch *all = busy->stretches;
  for (size_t i = 0; i < HALF; i += 2)
    all[i / 2] = (struct stretch){all[i].start, all[i + 1].end, all[i].busy + all[i + 1].busy};
  memmove(all + HALF / 2, all + HALF, HALF * sizeof *all);
  busy->count -= HALF / 2;
}

static bool is_fully_busy(const struct stretch *stretch) {
  return stretch->busy == stretch->end - stretch->start;
}

// Takes the idle time of a merged stretch to be spread evenly.
static void cover_partly(struct busy *busy, struct stretch *stretch, uint64_t overlap) {
  uint64_t length = stretch->end - stretch->start;
  uint64_t gained = (uint64_t)((__uint128_t)(length - stretch->busy) * overlap / length);
  stretch->busy += gained;
  busy->total += gained;
  busy->estimated = true;
}

OUT_OF_LINE static void add_among_earlier(struct busy *busy, uint64_t start, uint64_t end) {
  struct stretch *all = busy->stretches;
  size_t first = FIRST_ENDING_AFTER(all, busy->count, start);
  if (first < busy->count && all[first].start < start && !is_fully_busy(&all[first])) {
    cover_partly(busy, &all[first], (end < all[first].end ? end : all[first].end) - start);
    start = all[first++].end;
  }
  size_t past = first;
  for (; start < end && past < busy->count && all[past].start < end; past++) {
    if (all[past].end > end && !is_fully_busy(&all[past])) {
      cover_partly(busy, &all[past], end - all[past].start);
      end = all[past].start;
      break;
    }
    if (all[past].start < start) start = all[past].start;
    if (all[past].end > end) end = all[past].end;
    busy->total -= all[past].busy;
  }
  if (start >= end) return;
  busy->total += end - start;
  if (first && past == first && all[first - 1].end == start && is_fully_busy(&all[first - 1]))
    start = all[--first].start;
  memmove(all + first + 1, all + past, (busy->count - past) * sizeof *all);
  busy->count += first + 1 - past;
  all[first] = (struct stretch){start, end, end - start};
}

void busy_add(struct busy *busy, uint64_t start, uint64_t end) {
  if (start >= end) return;
  if (UNLIKELY(busy->count == BUSY_STRETCHES)) coarsen_older_half(busy);
  struct stretch *last = busy->count ? &busy->stretches[busy->count - 1] : NULL;
  if (UNLIKELY(last && start < last->end)) return add_among_earlier(busy, start, end);
  if (last && start == last->end && is_fully_busy(last))
    *last = (struct stretch){last->start, end, end - last->start};
  else
    busy->stretches[busy->count++] = (struct stretch){start, end, end - start};
  busy->total += end - start;
}
