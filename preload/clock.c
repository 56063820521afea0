#include "preload/clock.h"

#include <stdatomic.h>
#include <time.h>

#include "preload/process.h"
#include "preload/record/gaps.h"

// The two clocks may differ by this much, and by a share of the time since they were compared.
enum { SMALLEST_JUMP_NS = 50000000, DRIFT_DIVISOR = 16 };
enum { LOCK_TIMEOUT_MS = 20 };

struct reading {
  uint64_t tick, ns;
  uint64_t width; // the ticks that it took
};

static PER_PROCESS struct lock lock;
static struct reading steady_start, latest, unix_start;
static double ns_per_tick;
static uint64_t compared_tick; // latest.tick, for reading without the lock
static _Atomic uint64_t ticks_per_ms = 1000000;

// The tightest of a few tries, in case the thread is interrupted between the two clocks.
static struct reading read_clock(clockid_t clock) {
  struct reading best = {0};
  uint64_t best_width = UINT64_MAX;
  for (int try = 0; try < 3; try++) {
    struct timespec now;
    uint64_t before = ticks_now();
    clock_gettime(clock, &now);
    uint64_t width = ticks_now() - before;
    if (width > best_width) continue;
    best_width = width;
    best = (struct reading){before + width / 2, now.tv_sec * 1000000000ULL + now.tv_nsec, width};
  }
  return best;
}

void clock_start(void) {
  // A forked child keeps its parent's longer base for measuring the tick.
  if (!steady_start.tick) latest = steady_start = read_clock(CLOCK_MONOTONIC);
  unix_start = read_clock(CLOCK_REALTIME);
}

// To about 1%, in some microseconds.
static double measure_tick_briefly(void) {
  struct reading first = read_clock(CLOCK_MONOTONIC), last;
  do last = read_clock(CLOCK_MONOTONIC);
  while (last.tick - first.tick < 100 * (first.width + last.width + 2));
  return (double)(last.ns - first.ns) / (double)(last.tick - first.tick);
}

// How many ticks the counter is ahead of where it should be, or 0 if that is not a jump.
static int64_t jump_until(struct reading now) {
  if (ns_per_tick <= 0 || now.ns < latest.ns) return 0;
  double elapsed_ns = (double)(now.ns - latest.ns);
  double ahead = (double)(int64_t)(now.tick - latest.tick) - elapsed_ns / ns_per_tick;
  double tolerance = (SMALLEST_JUMP_NS + elapsed_ns / DRIFT_DIVISOR) / ns_per_tick +
                     (double)now.width + (double)latest.width;
  return ahead > tolerance || ahead < -tolerance ? (int64_t)ahead : 0;
}

// True if the counter had jumped.
static bool compare_clocks(void) {
  // The counter may have jumped before the program's first GPU call.
  if (ns_per_tick <= 0) ns_per_tick = measure_tick_briefly();
  struct reading now = read_clock(CLOCK_MONOTONIC);
  int64_t jump = jump_until(now);
  __atomic_store_n(&tick_correction, tick_correction - jump, __ATOMIC_RELAXED);
  now.tick -= jump;
  latest = now;
  __atomic_store_n(&compared_tick, now.tick, __ATOMIC_RELAXED);
  if (now.tick > steady_start.tick && now.ns > steady_start.ns) {
    ns_per_tick = (double)(now.ns - steady_start.ns) / (double)(now.tick - steady_start.tick);
    atomic_store_explicit(&ticks_per_ms, (uint64_t)(1e6 / ns_per_tick), memory_order_relaxed);
  }
  return jump;
}

static void note_jump(void *unused) {
  (void)unused;
  GAP_RECORD_ONCE("clock_jumped",
                  "the processor's cycle counter jumped, as after a suspend or a restore; the "
                  "times of the calls around that moment may be wrong");
}

void clock_stamp(struct profile_header *header) {
  // The lock's holder may be this very thread, if a signal handler has called exit.
  if (!lock_try(&lock) && !lock_take_until(&lock, deadline_in_ms(LOCK_TIMEOUT_MS))) return;
  bool jumped = compare_clocks();
  if (header && !header->start_tick) {
    header->start_tick = unix_start.tick;
    header->start_unix_ns = unix_start.ns;
  }
  if (header) {
    __atomic_store(&header->ns_per_tick, &ns_per_tick, __ATOMIC_RELAXED);
    __atomic_store_n(&header->last_tick, latest.tick, __ATOMIC_RELAXED);
  }
  lock_drop(&lock);
  if (jumped) with_stack_room(note_jump, NULL);
}

SLOW_PATH static void correct_call(uint64_t *start, uint64_t *ticks) {
  clock_stamp(NULL);
  uint64_t now = ticks_now();
  if (*start > now || *start < unix_start.tick) *start = now;
  if (*ticks > now - *start) *ticks = now - *start;
}

void clock_check_call(uint64_t *start, uint64_t *ticks) {
  enum { TRUSTED_MS = 1000 };
  uint64_t since_compared = *start + *ticks - __atomic_load_n(&compared_tick, __ATOMIC_RELAXED);
  uint64_t trusted = ticks_in_ms(TRUSTED_MS);
  if (UNLIKELY(*ticks > trusted || since_compared + trusted > 2 * trusted))
    correct_call(start, ticks);
}

uint64_t ticks_in_ms(unsigned milliseconds) {
  return milliseconds * atomic_load_explicit(&ticks_per_ms, memory_order_relaxed);
}
