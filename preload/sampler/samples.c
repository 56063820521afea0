#include "preload/sampler/samples.h"

#include <sys/mman.h>

#include "preload/processor.h"
#include "preload/record/gaps.h"
#include "preload/sampler/idle.h"
#include "preload/store/store.h"
#include "report/support/hash.h"
#include "report/support/map.h"

enum { SAMPLES_KEPT = 16384, ROW_LIMIT = 8192 };

struct sample {
  _Atomic uint64_t tick;
  struct profile_host_samples *row; // where the sample is counted
  uint64_t weight;
  _Atomic profile_ref idle_until; // other threads set this, and the sampler then applies it
};

PER_PROCESS struct unsampled_ticks unsampled_ticks;

static PER_PROCESS struct {
  struct sample *ring;
  _Atomic sample_id latest;
  _Atomic sample_id first_marked; // since idle notes were last applied; 0 if none
  struct map rows;
} samples;

static struct sample *sample_at(sample_id id) { return &samples.ring[id % SAMPLES_KEPT]; }

// Leaves out the oldest entry of the ring, which may be being overwritten.
static sample_id oldest_kept(sample_id latest) {
  return latest < SAMPLES_KEPT ? 1 : latest - SAMPLES_KEPT + 2;
}

static struct profile_host_samples *row_of(struct profile_position position,
                                           profile_ref idle_until) {
  uint64_t key = hash_bytes(&position, sizeof position, idle_until);
  struct profile_host_samples *row = map_get(&samples.rows, key);
  if (row) return row;
  bool has_detail = position.stack || position.call_before || position.call_after || idle_until;
  if (has_detail && (samples.rows.count >= ROW_LIMIT || !store_has_room_for_detail())) {
    GAP_RECORD_ONCE("sampling_too_many_stacks",
                    "the table of host samples is full; later ones have no stack and no idle time");
    position.stack = position.call_before = position.call_after = 0;
    return row_of(position, 0);
  }
  row = STORE_ADD(RECORD_HOST_SAMPLES, profile_host_samples, .position = position,
                  .idle_until = idle_until);
  map_put(&samples.rows, key, row);
  return row;
}

static void move_sample(struct sample *sample, struct profile_position position,
                        profile_ref idle_until) {
  struct profile_host_samples *row = row_of(position, idle_until);
  // A row that could not be stored shares its memory with others, and may hold anything.
  if (sample->row && sample->row->ticks >= sample->weight) sample->row->ticks -= sample->weight;
  row->ticks += sample->weight;
  sample->row = row;
}

static bool make_ring(void) {
  void *ring = mmap(NULL, SAMPLES_KEPT * sizeof *samples.ring, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (ring == MAP_FAILED) gap_out_of_memory();
  return (samples.ring = ring == MAP_FAILED ? NULL : ring);
}

sample_id sample_add(struct profile_position position, uint64_t ticks) {
  if (!samples.ring && !make_ring()) return 0;
  struct sample *sample = sample_at(samples.latest + 1);
  sample->row = NULL;
  sample->weight = ticks;
  sample->idle_until = 0;
  sample->tick = ticks_now();
  move_sample(sample, position, 0);
  sample_id id = ++samples.latest;
  if (unsampled_ticks.until > sample->tick) unsampled_ticks.until = sample->tick;
  return id;
}

void samples_set_stack(sample_id id, profile_ref stack) {
  if (id < oldest_kept(samples.latest)) return;
  struct sample *sample = sample_at(id);
  struct profile_position position = sample->row->position;
  position.stack = stack;
  position.call_before = position.call_after = 0;
  move_sample(sample, position, sample->row->idle_until);
}

void samples_set_next_call(sample_id first, uint32_t thread, profile_ref stack) {
  sample_id oldest = oldest_kept(samples.latest);
  for (sample_id id = first > oldest ? first : oldest; id <= samples.latest; id++) {
    struct sample *sample = sample_at(id);
    struct profile_position position = sample->row->position;
    if (position.thread != thread || position.stack) continue;
    position.call_after = stack;
    move_sample(sample, position, sample->row->idle_until);
  }
}

void samples_apply_idle_notes(void) {
  sample_id first = atomic_exchange(&samples.first_marked, 0), oldest = oldest_kept(samples.latest);
  for (sample_id id = first > oldest ? first : oldest; first && id <= samples.latest; id++) {
    struct sample *sample = sample_at(id);
    profile_ref idle_until = sample->idle_until;
    if (idle_until != sample->row->idle_until)
      move_sample(sample, sample->row->position, idle_until);
  }
}

// latest + 1 if there is none.
static sample_id first_since(uint64_t tick, sample_id latest) {
  sample_id low = oldest_kept(latest), high = latest + 1;
  while (low < high) {
    sample_id middle = low + (high - low) / 2;
    if (sample_at(middle)->tick >= tick)
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

OUT_OF_LINE void samples_mark_idle(uint64_t start_tick, uint64_t end_tick, profile_ref site) {
  sample_id latest = samples.latest, first = first_since(start_tick, latest), id = first;
  for (; id <= latest && sample_at(id)->tick <= end_tick; id++) sample_at(id)->idle_until = site;
  for (sample_id marked = samples.first_marked; id > first && (!marked || first < marked);)
    if (atomic_compare_exchange_weak(&samples.first_marked, &marked, first)) break;
  unsampled_ticks.from = id > 1 ? sample_at(id - 1)->tick : 0;
  unsampled_ticks.until = id <= latest ? sample_at(id)->tick : UINT64_MAX;
  if (latest != samples.latest) unsampled_ticks.until = 0; // we raced with sample_add
}
