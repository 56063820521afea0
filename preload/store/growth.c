#include "preload/store/growth.h"

#include <limits.h>

#include "preload/housekeeping.h"
#include "preload/process.h"

enum { TIMEOUT_MS = 1000 };
enum state { IDLE, CLAIMED, REQUESTED, RUNNING, READY, FAILED };

static PER_PROCESS struct {
  _Atomic uint32_t state;
  struct profile_file *file;
  struct segment segment;
} growth;

static bool move_on(enum state from, enum state to) {
  return atomic_compare_exchange_strong(&growth.state, &(uint32_t){from}, to);
}

static void grow(void) {
  if (!move_on(REQUESTED, RUNNING)) return;
  growth.state = file_grow(growth.file, &growth.segment) ? FAILED : READY;
  futex_wake(&growth.state, INT_MAX);
}

static void start_growing(void *unused) {
  (void)unused;
  if (!housekeeping_schedule_io(grow, 0)) grow();
}

void growth_request(struct profile_file *file, size_t offset, size_t size) {
  if (!move_on(IDLE, CLAIMED)) return;
  growth.file = file;
  growth.segment = (struct segment){.offset = offset, .size = size};
  growth.state = REQUESTED;
  with_stack_room(start_growing, NULL);
}

void growth_await(void) {
  uint64_t deadline = deadline_in_ms(TIMEOUT_MS);
  for (uint32_t state;
       (state = growth.state) != IDLE && state < READY && monotonic_ns() < deadline;)
    futex_wait(&growth.state, state, deadline);
}

bool growth_take(struct segment *segment) {
  if (growth.state != READY) return false;
  *segment = growth.segment;
  growth.state = IDLE;
  return true;
}

void growth_abandon(void) {
  if (growth.state == READY) segment_abandon(&growth.segment);
}
