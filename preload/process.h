// State that belongs to one process.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "preload/lock.h"

// A variable that starts as zero and is zero again in a forked child. The child then inherits no
// held lock, no half-changed table and no pointer into its parent's profile.
#define PER_PROCESS __attribute__((section("gputrace_per_process")))

// Thread-local storage that costs no call to reach. It is scarce: keep to a few words.
#define PER_THREAD __thread __attribute__((tls_model("initial-exec")))

// Marks a function that every launch, copy or allocation runs. All that it calls is inlined into
// it, except functions marked SLOW_PATH or OUT_OF_LINE.
#define HOT_PATH __attribute__((flatten))
#define INLINED static inline __attribute__((always_inline))
#define OUT_OF_LINE __attribute__((noinline))
// Not `cold`: in a flattened function, GCC then takes hot code for cold and optimises it for size.
#define SLOW_PATH __attribute__((noinline))

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define EXPORTED __attribute__((visibility("default")))

// For code that a sanitizer calls as it starts, before it is ready.
#define BEFORE_SANITIZERS __attribute__((no_sanitize("address", "thread", "undefined")))

// Counts up in a forked child. Thread-local caches compare it to notice that they are stale.
extern unsigned process_generation;

// False where something opened the library with dlopen, as a loader does when a child process
// inherits our variables without LD_PRELOAD. Such a process is not traced.
bool process_is_traced(void);

// Points into a page that the kernel zeroes in every child.
extern const _Atomic uint32_t *process_mark __attribute__((visibility("hidden")));

// False in a child made by _Fork or clone, which run no fork handlers, for as long as our state is
// still the parent's. process_is_traced resets the state in such a child.
static inline bool process_is_current(void) {
  return atomic_load_explicit(process_mark, memory_order_relaxed);
}

// gettid, which glibc has only since 2.30.
int thread_id(void);

// Runs `function` on a stack of ours, of 256 KiB, and keeps the thread from being cancelled
// meanwhile. For slow paths that call into libc: the program's stack may be a fiber's 4 KiB. Do not
// unwind from there.
void with_stack_room(void (*function)(void *), void *argument);

// For a figure that one thread adds to and others read. These cost what plain accesses do.
static inline uint64_t shared_read(const uint64_t *figure) {
  return __atomic_load_n(figure, __ATOMIC_RELAXED);
}

static inline void shared_add(uint64_t *figure, uint64_t amount) {
  __atomic_store_n(figure, shared_read(figure) + amount, __ATOMIC_RELAXED);
}
