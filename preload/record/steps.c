#include "preload/record/steps.h"

#include "preload/processor.h"
#include "preload/record/pools.h"
#include "preload/store/store.h"
#include "report/format/durations.h"

static PER_PROCESS struct {
  struct lock lock;
  struct profile_steps *record;
  struct profile_durations *durations;
} steps;

void step_record(uint64_t graph_nodes, uint64_t replaced_graph_nodes) {
  if (!store_is_open()) return;
  struct activity activity = threads_activity();
  struct profile_step_end end = {.kernel_submissions = activity.kernel_submissions,
                                 .bytes_transferred = activity.bytes_transferred,
                                 .graph_nodes = graph_nodes,
                                 .replaced_graph_nodes = replaced_graph_nodes};
  pools_add_totals(&end);
  lock_take(&steps.lock);
  end.tick = ticks_now();
  if (steps.record) {
    uint64_t start = steps.record->last.tick;
    durations_add(steps.durations, end.tick > start ? (end.tick - start) >> PROFILE_STEP_SHIFT : 0,
                  1);
  } else {
    struct profile_record head = {0};
    steps.durations = store_add(RECORD_DURATIONS, &head, sizeof head, NULL,
                                sizeof *steps.durations - sizeof head);
    steps.record = STORE_ADD(RECORD_STEPS, profile_steps, .durations = store_ref(steps.durations),
                             .first = end);
  }
  steps.record->last = end;
  steps.record->count++;
  lock_drop(&steps.lock);
}
