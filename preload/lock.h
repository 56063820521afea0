// Locks, and sleeping. None of this changes errno, or is a point at which a thread can be
// cancelled.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

// Zero is unlocked. Never unwind or call the dynamic loader while holding one: a thread inside
// dlopen may be waiting for it.
//
// Unlike a pthread mutex it costs one atomic instruction, not two, and stays out of the lock-order
// reports of a program's sanitizer.
struct lock {
  _Atomic uint32_t held, sleepers;
};

// Defined in a program that runs under ThreadSanitizer, which cannot see our atomic instructions.
extern void tsan_acquire(void *address) __asm__("__tsan_acquire")
    __attribute__((weak, visibility("default")));
extern void tsan_release(void *address) __asm__("__tsan_release")
    __attribute__((weak, visibility("default")));

static inline bool is_under_tsan(void) { return __builtin_expect(tsan_acquire != 0, 0); }

// Tell ThreadSanitizer that what one thread did before annotate_release happens before what another
// does after annotate_acquire. For memory that is handed over through an atomic variable.
static inline void annotate_release(void *address) {
  if (is_under_tsan()) tsan_release(address);
}

static inline void annotate_acquire(void *address) {
  if (is_under_tsan()) tsan_acquire(address);
}

// Nanoseconds on the clock for deadlines.
uint64_t monotonic_ns(void);

static inline uint64_t deadline_in_ms(uint64_t milliseconds) {
  return monotonic_ns() + milliseconds * 1000000;
}

#define NO_DEADLINE UINT64_MAX

// Sleeps if `word` holds `value`, until it is woken or the deadline passes. It may return sooner.
void futex_wait(_Atomic uint32_t *word, uint32_t value, uint64_t deadline_ns);
void futex_wake(_Atomic uint32_t *word, int threads);

// A tenth of a millisecond.
void sleep_briefly(void);

// False if the deadline passed first.
bool lock_take_until(struct lock *lock, uint64_t deadline_ns);

static inline bool lock_try(struct lock *lock) {
  if (__builtin_expect(atomic_exchange_explicit(&lock->held, 1, memory_order_acquire), 0))
    return false;
  annotate_acquire(lock);
  return true;
}

static inline __attribute__((always_inline)) void lock_take(struct lock *lock) {
  if (!lock_try(lock)) lock_take_until(lock, NO_DEADLINE);
}

static inline void lock_drop(struct lock *lock) {
  annotate_release(lock);
  // Read first, since the lock's memory may be freed as soon as it is unlocked.
  uint32_t sleepers = atomic_load_explicit(&lock->sleepers, memory_order_relaxed);
  atomic_store_explicit(&lock->held, 0, memory_order_release);
  if (__builtin_expect(sleepers, 0)) futex_wake(&lock->held, 1);
}
