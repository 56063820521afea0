// Decides which commands are timed, so that timing costs at most 0.3% of the run.
//
// Commands are grouped into bursts, which end at a wait, and a random draw decides whether a whole
// burst is timed. A burst shows overlap and idle time, which single commands do not. Long and rare
// commands also get a draw of their own, since a timed burst would seldom hold them. Each
// probability is fixed before its draw, so sums that are weighted by its inverse are unbiased.
#pragma once

#include "preload/record/commands.h"

struct draw {
  bool timed;
  // See struct submission.
  float stands_for, overlap_stands_for, idle_stands_for;
};

// Whether GPUTRACE_DEVICE_TIME wants `count` more commands timed whatever that costs: always under
// `exact`, and the first million under `on`. Once false, it stays false.
bool budget_waived(uint64_t count);

// Decides whether to time a command for which the budget is not waived. Call it once, before the
// real call. `work` may be NULL if it is not known yet; `bytes` is 0 except for a transfer.
struct draw budget_draw(struct thread *thread, const struct work *work, uint64_t bytes);

// Call after the command has been counted. An untimed command is recorded as skipped.
static inline void budget_apply(struct thread *thread, struct draw draw,
                                struct submission *submission) {
  if (!draw.timed) return skipped_record(thread, submission, 1);
  submission->stands_for = draw.stands_for;
  submission->overlap_stands_for = draw.overlap_stands_for;
  submission->idle_stands_for = draw.idle_stands_for;
}

// Whether any command has been drawn yet. Until then, budget_charge need not be called.
bool budget_is_in_use(void);

// Charges the host time that went into timing drawn commands, on any thread: making, recording,
// reading and releasing their events. `commands`, their number, only caps the charge.
void budget_charge(uint64_t ticks, uint64_t commands);
