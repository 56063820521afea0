// Merges the steps of training loops.
#include "report/model/histogram.h"
#include "report/model/source.h"

enum { LEAST_STEPS_TO_JUDGE = 4 };

static double change(uint64_t from, uint64_t to) { return (double)to - (double)from; }

// A freed node's address is soon reused, so in a loop that frees its graphs nearly every node
// replaces another.
static bool keeps_graphs(const struct profile_steps *record) {
  double nodes = change(record->first.graph_nodes, record->last.graph_nodes);
  double replaced = change(record->first.replaced_graph_nodes, record->last.replaced_graph_nodes);
  return record->count >= LEAST_STEPS_TO_JUDGE && nodes > 0 && replaced < nodes / 50;
}

void merge_steps(struct source *source, profile_ref ref) {
  const struct profile *profile = source->profile;
  struct steps *steps = &source->report->pools.steps;
  struct profile_steps record;
  PROFILE_READ(profile, ref, RECORD_STEPS, &record);
  if (!record.count) return;
  const struct profile_step_end *first = &record.first, *last = &record.last;
  double tick_ms = profile_ticks_ms(profile, 1);
  // In a window, the last step before it has the warm-up's place.
  bool has_warm_up = first->tick >= profile->header.window_start_tick;
  raise_to(&steps->count, record.count - !has_warm_up);
  if (has_warm_up)
    steps->warm_up_ms =
        larger(steps->warm_up_ms, change(profile->header.start_tick, first->tick) * tick_ms);
  steps->later_steps += record.count - 1;
  steps->each.time_ms += change(first->tick, last->tick) * tick_ms;
  steps->each.kernel_submissions += change(first->kernel_submissions, last->kernel_submissions);
  steps->each.bytes_transferred += change(first->bytes_transferred, last->bytes_transferred);
  steps->each.allocations += change(first->allocations, last->allocations);
  steps->each.bytes_allocated += change(first->bytes_allocated, last->bytes_allocated);
  steps->each.bytes_kept += change(first->live_bytes, last->live_bytes);
  steps->keeps_graphs |= keeps_graphs(&record);
  histogram_merge(&source->report->arena, &steps->durations, profile, record.durations,
                  tick_ms * 1e6 * (1 << PROFILE_STEP_SHIFT));
}

void settle_steps(struct steps *steps) {
  double count = steps->later_steps ? (double)steps->later_steps : NAN;
  struct step_figures sum = steps->each;
  steps->each = (struct step_figures){sum.time_ms / count,           sum.kernel_submissions / count,
                                      sum.bytes_transferred / count, sum.allocations / count,
                                      sum.bytes_allocated / count,   sum.bytes_kept / count};
  if (steps->warm_up_ms <= 0) steps->warm_up_ms = NAN;
  steps->median_ms = histogram_quantile_ms(steps->durations, 0.5);
  steps->p95_ms = histogram_quantile_ms(steps->durations, 0.95);
}
