#include "preload/lock.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "preload/process.h"
#include "preload/processor.h"

enum { NS_PER_SECOND = 1000000000 };

// From the kernel itself: a preload such as libfaketime may stop or shift the C library's.
uint64_t monotonic_ns(void) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * NS_PER_SECOND + now.tv_nsec;
}

SLOW_PATH void futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t deadline_ns) {
  int saved_errno = errno;
  struct timespec deadline = {(time_t)(deadline_ns / NS_PER_SECOND),
                              (long)(deadline_ns % NS_PER_SECOND)};
  syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, value,
          deadline_ns == NO_DEADLINE ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
  errno = saved_errno;
}

SLOW_PATH void futex_wake(_Atomic uint32_t *word, int threads) {
  int saved_errno = errno;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads);
  errno = saved_errno;
}

SLOW_PATH void sleep_briefly(void) {
  _Atomic uint32_t never_woken = 0;
  futex_wait(&never_woken, 0, monotonic_ns() + 100000);
}

static bool try_if_free(struct lock *lock) {
  return !atomic_load_explicit(&lock->held, memory_order_relaxed) && lock_try(lock);
}

SLOW_PATH bool lock_take_until(struct lock *lock, uint64_t deadline_ns) {
  enum { FIRST_PAUSES = 64, MOST_PAUSES = 1024 };
  enum { FIRST_SLEEP_NS = 200000, LONGEST_SLEEP_NS = 50000000 };
  // Asking again at once would pull the guarded lines from the holder's cache at every call.
  for (int pauses = FIRST_PAUSES; pauses <= MOST_PAUSES; pauses *= 2) {
    for (int i = 0; i < pauses; i++) processor_relax();
    if (try_if_free(lock)) return true;
  }
  // A holder that is already inside lock_drop misses a new sleeper, so each sleep has a timeout.
  for (uint64_t sleep_ns = FIRST_SLEEP_NS; !try_if_free(lock);) {
    uint64_t now = monotonic_ns();
    if (now >= deadline_ns) return false;
    lock->sleepers++;
    futex_wait(&lock->held, 1, now + sleep_ns < deadline_ns ? now + sleep_ns : deadline_ns);
    lock->sleepers--;
    if (sleep_ns < LONGEST_SLEEP_NS) sleep_ns *= 2;
  }
  return true;
}
