// Device times of CUDA commands, from CUPTI's activity records. docs/cuda-device-times.md says what
// a user can count on. Every function here is safe from any thread, and whether or not CUPTI runs.
#pragma once

#include <stddef.h>

#include "preload/route/function.h"

extern atomic_bool cupti_start_settled, cupti_handing_over;

void cupti_start_slowly(void);
void cupti_await_hand_over(void);

// Call before each real call of the driver. It waits while CUPTI is being handed to the program.
static inline void cupti_pass(void) {
  if (UNLIKELY(atomic_load_explicit(&cupti_handing_over, memory_order_relaxed)))
    cupti_await_hand_over();
}

// Call this instead for each driver function that creates or retains a context, begins a capture,
// instantiates a graph or submits a command: the runtime can make a context through private tables,
// unseen. Never call it for a function that only lists devices, since the first call may load CUPTI
// and start threads.
static inline void cupti_start(void) {
  if (UNLIKELY(!atomic_load_explicit(&cupti_start_settled, memory_order_acquire)))
    cupti_start_slowly();
}

// Call after each wait that succeeded. It collects what has finished, as often as a small share of
// the program's time allows; the housekeeping thread collects the rest soon after.
void cupti_after_wait(void);

// Call before the real call that may end a context.
void cupti_before_context_end(void);

// CUPTI can crash on a graph with a conditional node, so events take over from here.
void cupti_before_conditional_node(void);

void cupti_collect(void);

// The entry points with which a program starts a profiler of its own. List it in struct api.
extern struct library cupti_library;
