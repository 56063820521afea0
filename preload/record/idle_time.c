#include "preload/record/idle_time.h"

#include <string.h>

#include "preload/process.h"
#include "preload/record/stretches.h"

static void insert(struct idle_time *idle, size_t at, const struct idle_stretch *stretch) {
  struct idle_stretch *all = idle->stretches;
  if (UNLIKELY(at < idle->count)) memmove(all + at + 1, all + at, (idle->count - at) * sizeof *all);
  all[at] = *stretch;
  idle->count++;
}

SLOW_PATH static void forget_older_half(struct idle_time *idle) {
  enum { HALF = IDLE_STRETCHES / 2 };
  idle->forgotten_before = idle->stretches[HALF - 1].end;
  idle->count -= HALF;
  memmove(idle->stretches, idle->stretches + HALF, idle->count * sizeof *idle->stretches);
}

// Takes the command out of the stretches that it overlaps, and returns how much that is.
OUT_OF_LINE static uint64_t cut_out(struct idle_time *idle, struct idle_stretch before,
                                    uint64_t end, idle_listener *listener, void *context) {
  struct idle_stretch *all = idle->stretches, pieces[2];
  uint64_t start = before.end, covered = 0;
  size_t first = FIRST_ENDING_AFTER(all, idle->count, start), past = first, piece_count = 0;
  for (; past < idle->count && all[past].start < end; past++) {
    listener(context, &all[past], -1);
    covered += all[past].end - all[past].start;
  }
  if (past == first) return 0;
  if (all[first].start < start) {
    before.start = all[first].start;
    if (all[first].stands_for < 0) before.stands_for = -1;
    pieces[piece_count++] = before;
  }
  if (all[past - 1].end > end) {
    pieces[piece_count] = all[past - 1];
    pieces[piece_count++].start = end;
  }
  if (past != first + piece_count)
    memmove(all + first + piece_count, all + past, (idle->count - past) * sizeof *all);
  idle->count += first + piece_count - past;
  for (size_t i = 0; i < piece_count; i++) {
    all[first + i] = pieces[i];
    listener(context, &pieces[i], +1);
    covered -= pieces[i].end - pieces[i].start;
  }
  return covered;
}

uint64_t idle_time_add(struct idle_time *idle, struct idle_stretch before, uint64_t end,
                       idle_listener *listener, void *context) {
  uint64_t start = before.end, gained = 0;
  if (UNLIKELY(!idle->last_end)) {
    idle->first_start = idle->last_end = start;
    idle->leading = before;
  }
  if (UNLIKELY(idle->count + 2 > IDLE_STRETCHES)) forget_older_half(idle);
  if (start > idle->last_end) {
    before.start = idle->last_end;
    insert(idle, idle->count, &before);
    listener(context, &before, +1);
  } else if (UNLIKELY(start < idle->last_end)) {
    if (start < idle->first_start) {
      idle->leading.start = idle->first_start = start;
      insert(idle, 0, &idle->leading);
      listener(context, &idle->leading, +1);
      idle->leading = before;
    }
    idle->estimated |= start < idle->forgotten_before;
    gained = cut_out(idle, before, end, listener, context);
    start = idle->last_end;
  }
  if (end <= idle->last_end) return gained;
  idle->last_end = end;
  return gained + end - start;
}
