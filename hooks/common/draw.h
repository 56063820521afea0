// The budget, for APIs in which a command is timed by giving its own call an event.
#pragma once

#include "hooks/common/budget.h"
#include "preload/options.h"

struct timing {
  bool is_drawn; // the budget decided, so an untimed command gets an estimate
  struct draw draw;
};

// Before the real call: see budget_draw.
static inline struct timing timing_choose(struct thread *thread, const struct work *work,
                                          uint64_t bytes) {
  if (!options.device_time) return (struct timing){0};
  if (budget_waived(1)) return (struct timing){.draw.timed = true};
  return (struct timing){true, budget_draw(thread, work, bytes)};
}

// The driver's cost of an event shows only as the difference between calls with an event and calls
// without. These are running means of both for one queue, in ticks; zero them to start.
struct call_means {
  _Atomic float with_event, without_event;
};

// The mean moves by a small step either way, so that a call that was preempted hardly shows.
static inline void mean_follow(_Atomic float *mean, uint64_t ticks) {
  float before = atomic_load_explicit(mean, memory_order_relaxed), now = (float)ticks;
  if (before > 0) now = before + ((now < 2 * before ? now : 2 * before) - before) / 16;
  atomic_store_explicit(mean, now, memory_order_relaxed);
}

// Charges the budget. Call after a drawn command, timed or not, has been counted.
static inline void timing_charge(struct call_means *means, const struct call *call, bool timed) {
  enum { UNTIMED_SAMPLE = 8 }; // untimed calls are many, so sampling them is enough
  if (LIKELY(!timed) && call->thread->record->submissions % UNTIMED_SAMPLE) return;
  if (!call->may_block)
    mean_follow(timed ? &means->with_event : &means->without_event, call->ticks);
  if (!timed) return;
  float without = means->without_event, added = without > 0 ? means->with_event - without : 0;
  uint64_t returned = call->start + call->ticks, now = ticks_now();
  budget_charge((now > returned ? now - returned : 0) + (added > 0 ? (uint64_t)added : 0), 1);
}
