#include <ctype.h>
#include <string.h>

#include "report/model/source.h"
#include "tests/unit/unit.h"

// Each character is a step of 100 ms: a digit is so many tenths of full work, and a dot none.
// A U is an upload that takes a fifth of its step, and an l is 50 launches that take no time.
// A Q is 50 launches that are queued at once, and a k is a step through which they still run.
static void assert_steady(const char *run, int first, int past) {
  struct history_step steps[PROFILE_HISTORY_BUCKETS];
  struct history history = {100, strlen(run), steps, .devices = 1};
  for (size_t i = 0; i < history.count; i++) {
    int work = isdigit(run[i]) ? run[i] - '0' : 0;
    steps[i] = (struct history_step){.launches = work,
                                     .busy_ms = 10.0F * (float)work,
                                     .active_ms = 10.0F * (float)work,
                                     .first_ms = work ? 0 : -1,
                                     .last_ms = work ? 100 : -1};
    if (run[i] == 'U') steps[i] = (struct history_step){.active_ms = 20, .last_ms = 100};
    if (run[i] == 'l') steps[i] = (struct history_step){50, .active_ms = 1, .last_ms = 100};
    if (run[i] == 'Q' || run[i] == 'k')
      steps[i] = (struct history_step){run[i] == 'Q' ? 50 : 0, .busy_ms = 100, .active_ms = 100,
                                       .last_ms = 100};
  }
  struct phase phase = steady_phase(&history);
  assert_int_equal((int)phase.start_ms, 100 * first);
  assert_int_equal((int)phase.end_ms, 100 * past);
}

static void early_work_and_a_pause_are_start_up(void **state) {
  (void)state;
  assert_steady("..9..........1.1...99999999999999", 19, 33);
}

static void an_upload_that_is_most_of_the_device_time_is_start_up(void **state) {
  (void)state;
  assert_steady("..U....................lll.", 23, 26);
}

static void launches_queued_at_once_are_steady_while_they_run(void **state) {
  (void)state;
  assert_steady(
      "U................................................................................Qkkkkkkk.",
      81, 89);
}

static void a_last_read_after_a_pause_is_the_ending(void **state) {
  (void)state;
  assert_steady("9999999999..........1", 0, 10);
}

static void pauses_that_recur_are_steady(void **state) {
  (void)state;
  assert_steady("..1.....1.....1.....1.....1.....1..", 2, 33);
  assert_steady("99999.....99999.....99999", 0, 25);
}

static void a_run_that_slows_down_is_steady_to_its_end(void **state) {
  (void)state;
  assert_steady("99887766554433221111", 0, 20);
}

static void a_run_with_no_work_has_none(void **state) {
  (void)state;
  assert_steady("......", 0, 0);
}

RUN_TESTS(cmocka_unit_test(early_work_and_a_pause_are_start_up),
          cmocka_unit_test(an_upload_that_is_most_of_the_device_time_is_start_up),
          cmocka_unit_test(launches_queued_at_once_are_steady_while_they_run),
          cmocka_unit_test(a_last_read_after_a_pause_is_the_ending),
          cmocka_unit_test(pauses_that_recur_are_steady),
          cmocka_unit_test(a_run_that_slows_down_is_steady_to_its_end),
          cmocka_unit_test(a_run_with_no_work_has_none))
