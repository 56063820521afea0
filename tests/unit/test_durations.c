#include "report/format/durations.h"
#include "tests/unit/unit.h"

static void a_duration_lies_in_its_bucket(void **state) {
  (void)state;
  for (uint64_t duration = 64; duration < 100000000000; duration += 1 + duration / 100) {
    unsigned bucket = duration_bucket(duration);
    assert_in_range(duration, duration_bucket_start(bucket), duration_bucket_start(bucket + 1) - 1);
  }
}

static void early_and_late_durations_count_alike(void **state) {
  (void)state;
  struct profile_durations durations = {0};
  for (int i = 0; i < 3000000; i++) durations_add(&durations, i < 1000000 ? 1000 : 9000, 1);
  assert_in_range((uint64_t)durations.counts[duration_bucket(1000)] << durations.shift, 970000,
                  1030000);
  assert_in_range((uint64_t)durations.counts[duration_bucket(9000)] << durations.shift, 1940000,
                  2060000);
}

RUN_TESTS(cmocka_unit_test(a_duration_lies_in_its_bucket),
          cmocka_unit_test(early_and_late_durations_count_alike))
