#include <stdlib.h>
#include <string.h>

#include "preload/record/idle_time.h"
#include "tests/unit/unit.h"

enum { SPAN = 4000, COMMANDS = 200, LONGEST = 60 };

static void book(void *by_site, const struct idle_stretch *stretch, int sign) {
  ((int64_t *)by_site)[stretch->site] += sign * (int64_t)(stretch->end - stretch->start);
}

static void idle_time_goes_to_the_next_command_in_any_order(void **state) {
  (void)state;
  for (unsigned round = 1; round <= 200; round++) {
    unsigned seed = round;
    struct idle_time *idle = calloc(1, sizeof *idle);
    int64_t booked[COMMANDS + 1] = {0}, expected[COMMANDS + 1] = {0};
    profile_ref starts[SPAN + LONGEST] = {0};
    bool covered[SPAN + LONGEST] = {false};
    uint64_t active = 0;
    for (profile_ref site = 1; site <= COMMANDS; site++) {
      uint64_t start = 1 + rand_r(&seed) % (SPAN - 1);
      uint64_t end = start + 1 + rand_r(&seed) % (site % 10 ? 8 : LONGEST - 1);
      if (starts[start]) continue;
      starts[start] = site;
      memset(covered + start, true, end - start);
      active +=
          idle_time_add(idle, (struct idle_stretch){.end = start, .site = site}, end, book, booked);
    }
    profile_ref next = 0;
    for (uint64_t at = idle->last_end; at-- > idle->first_start;) {
      next = starts[at] ?: next;
      active -= covered[at];
      expected[next] += !covered[at];
    }
    assert_int_equal(active, 0);
    assert_memory_equal(booked, expected, sizeof booked);
    assert_false(idle->estimated);
    free(idle);
  }
}

static void a_command_from_before_what_is_kept_says_so(void **state) {
  (void)state;
  struct idle_time *idle = calloc(1, sizeof *idle);
  int64_t booked[1] = {0};
  for (uint64_t i = 1; i <= 100000; i++)
    idle_time_add(idle, (struct idle_stretch){.end = 10 * i}, 10 * i + 4, book, booked);
  assert_int_equal(*booked, 6 * 99999);
  assert_false(idle->estimated);
  idle_time_add(idle, (struct idle_stretch){.end = 105}, 107, book, booked);
  assert_true(idle->estimated);
  free(idle);
}

RUN_TESTS(cmocka_unit_test(idle_time_goes_to_the_next_command_in_any_order),
          cmocka_unit_test(a_command_from_before_what_is_kept_says_so))
