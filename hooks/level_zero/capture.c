// The driver is asked, since a capture can be paused. For one that cannot be, the lists and events
// that take part are marked with the number of the current period of capturing, which ends when no
// capture is open.
#include "hooks/level_zero/capture.h"

#include "level_zero_functions.h"

PER_PROCESS atomic_int level_zero_open_captures;
static PER_PROCESS atomic_uint periods_ended;

static unsigned period(void) { return periods_ended + 1; }

void capture_begin(struct list *list) {
  if (!list || !list->began_capture) level_zero_open_captures++;
  if (!list) return;
  list->began_capture = true;
  list->capture = period();
}

void capture_end(struct list *list) {
  if (list) {
    list->capture = 0;
    if (!list->began_capture) return;
    list->began_capture = false;
  }
  if (capture_is_open() && --level_zero_open_captures == 0) periods_ended++;
}

enum answer { NO, YES, NO_ANSWER };

static enum answer ask_driver(const struct list *list) {
  type_of_zeCommandListIsGraphCaptureEnabledExt *ask = REAL_zeCommandListIsGraphCaptureEnabledExt;
  switch (ask ? (int)ask((ze_command_list_handle_t)list->object.handle) : 0) {
  case RESULT_QUERY_TRUE:
  case RESULT_EXP_QUERY_TRUE: return YES;
  case RESULT_QUERY_FALSE:
  case RESULT_EXP_QUERY_FALSE: return NO;
  default: return NO_ANSWER;
  }
}

SLOW_PATH bool capture_may_take(const struct call *call, struct list *list, struct event *signal,
                                uint32_t wait_count, ze_event_handle_t *waits) {
  for (uint32_t i = 0; waits && i < wait_count; i++) {
    const struct event *event = event_find(call, waits[i]);
    if (event && event->capture == period()) list->capture = period();
  }
  if (signal) signal->capture = list->capture == period() ? period() : 0;
  return wait_count || ask_driver(list) != NO;
}

SLOW_PATH bool list_is_capturing(const struct list *list) {
  enum answer answer = ask_driver(list);
  return answer == NO_ANSWER ? list->capture == period() : answer == YES;
}
