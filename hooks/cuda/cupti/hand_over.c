#include "hooks/cuda/cupti/hand_over.h"

#include "hooks/cuda/cupti/device_times.h"
#include "preload/clock.h"
#include "preload/record/call.h"

enum { LONGEST_HOLD_MS = 15000 }; // in case the thread that hands over never comes back

PER_PROCESS atomic_bool cupti_start_settled, cupti_handing_over;
static PER_PROCESS atomic_size_t held_inside_calls;

static bool is_in_call(const struct thread *thread) {
  return __atomic_load_n(&thread->record->call, __ATOMIC_ACQUIRE);
}

void cupti_await_hand_over(void) {
  if (call_context.levels == ALL_LEVELS) return;
  // A thread that is held within a call of the runtime shows as being in that call.
  bool is_inside = thread_current && is_in_call(thread_current);
  int saved_errno = errno;
  held_inside_calls += is_inside;
  uint64_t deadline = ticks_now() + ticks_in_ms(LONGEST_HOLD_MS);
  while (cupti_handing_over && ticks_now() < deadline) sleep_briefly();
  held_inside_calls -= is_inside;
  errno = saved_errno;
}

static bool others_are_out(void) {
  size_t inside = 0;
  for (const struct thread *each = threads_first(); each; each = each->next)
    inside += each != thread_current && is_in_call(each);
  return inside <= held_inside_calls;
}

bool hand_over_begin(unsigned timeout_ms) {
  cupti_handing_over = true;
  cupti_start_settled = false;
  uint64_t deadline = ticks_now() + ticks_in_ms(timeout_ms);
  // A thread that has just passed the check needs a moment to mark its call.
  do sleep_briefly();
  while (!others_are_out() && ticks_now() < deadline);
  return others_are_out();
}

void hand_over_end(void) {
  cupti_start_settled = true;
  cupti_handing_over = false;
}
