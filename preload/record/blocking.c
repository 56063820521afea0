#include "preload/record/blocking.h"

#include "preload/clock.h"

// Assumed until a call has been seen with no command ahead of it: of the order that GPU drivers
// take, and on the slow side.
enum { NOMINAL_FIXED_US = 20, NOMINAL_BYTES_PER_MS = 3000000, LARGE_BYTES = 256 << 10 };

static PER_PROCESS atomic_bool work_is_outstanding;

#define READ(variable) atomic_load_explicit(&(variable), memory_order_relaxed)
#define WRITE(variable, value) atomic_store_explicit(&(variable), value, memory_order_relaxed)

// These store only when the value changes, so that threads seldom contend.
void blocking_note_submission(void) {
  if (!READ(work_is_outstanding)) WRITE(work_is_outstanding, true);
}

void blocking_note_wait(void) {
  if (READ(work_is_outstanding)) WRITE(work_is_outstanding, false);
}

// A call that was held up says little, so the figure falls quickly and rises slowly.
static float moved_towards(float known, float seen) {
  if (known == 0) return seen;
  return seen < known ? (known + seen) / 2
                      : known + ((seen < 2 * known ? seen : 2 * known) - known) / 8;
}

void call_cost_learn(struct call_cost *cost, uint64_t own_ticks, uint64_t bytes) {
  if (bytes < LARGE_BYTES)
    WRITE(cost->fixed_ticks, moved_towards(READ(cost->fixed_ticks), (float)own_ticks));
  else
    WRITE(cost->ticks_per_byte,
          moved_towards(READ(cost->ticks_per_byte), (float)own_ticks / (float)bytes));
}

uint64_t blocking_split(struct call_cost *cost, const struct call *call, uint64_t bytes) {
  if (!READ(work_is_outstanding)) {
    call_cost_learn(cost, call->ticks, bytes);
    return 0;
  }
  blocking_note_wait();
  float millisecond = (float)ticks_in_ms(1);
  float own = (READ(cost->fixed_ticks) ?: millisecond * NOMINAL_FIXED_US / 1000) +
              (READ(cost->ticks_per_byte) ?: millisecond / NOMINAL_BYTES_PER_MS) * (float)bytes;
  return (float)call->ticks > own ? call->ticks - (uint64_t)own : 0;
}
