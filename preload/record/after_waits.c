#include "preload/record/after_waits.h"

#include "preload/record/clues.h"
#include "preload/store/store.h"

enum { PAIR_LIMIT = 4096 };

OUT_OF_LINE void after_wait_close(const struct call *call, profile_ref launch_site) {
  struct thread_evidence *evidence = call->thread->evidence;
  struct open_wait wait = evidence->wait;
  evidence->wait.site = 0;
  uint64_t key = (uint64_t)wait.site << 32 | launch_site;
  struct profile_clue *clue = map_get(&evidence->after_waits, key);
  if (UNLIKELY(!clue)) {
    if (evidence->after_waits.count >= PAIR_LIMIT || !store_has_room_for_detail()) return;
    clue = clue_add(call, CLUE_AFTER_WAIT, 0);
    clue->subject = wait.site;
    clue->after_wait.launch = launch_site;
    map_put(&evidence->after_waits, key, clue);
  }
  uint64_t until = call->start + (launch_site ? call->ticks : 0);
  uint64_t gap = until > wait.end_tick ? until - wait.end_tick : 0;
  clue->count++;
  clue->after_wait.reads += wait.was_read;
  clue->after_wait.overlap_ticks += gap < wait.waiting_ticks ? gap : wait.waiting_ticks;
}

OUT_OF_LINE void after_wait_open(const struct call *call, profile_ref site,
                                 uint64_t waiting_ticks) {
  struct thread_evidence *evidence = thread_evidence(call->thread);
  if (!evidence) return;
  if (evidence->wait.site) after_wait_close(call, 0);
  evidence->wait = (struct open_wait){site, false, call->start + call->ticks, waiting_ticks};
}
