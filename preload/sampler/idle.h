// Tells the sampler when a device was idle, which is known only once its next command has run.
#pragma once

#include "preload/process.h"
#include "report/format/profile.h"

// No sample was taken between these two ticks.
extern struct unsampled_ticks { _Atomic uint64_t from, until; } unsampled_ticks;

void samples_mark_idle(uint64_t start_tick, uint64_t end_tick, profile_ref site);

// `site` submitted the command that ended the idle stretch; a site of 0 withdraws an earlier note.
// Takes no lock and never waits. Only one thread at a time may call it.
static inline void samples_note_idle(uint64_t start_tick, uint64_t end_tick, profile_ref site) {
  if (UNLIKELY(start_tick <= atomic_load_explicit(&unsampled_ticks.from, memory_order_relaxed) ||
               end_tick >= atomic_load_explicit(&unsampled_ticks.until, memory_order_relaxed)))
    samples_mark_idle(start_tick, end_tick, site);
}
