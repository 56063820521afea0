#include "preload/record/longest_idle.h"
#include "tests/unit/unit.h"

uint64_t host_tick_at_most(const struct device_clock *clock, uint64_t device_ns) {
  (void)clock;
  return device_ns;
}

static void run(struct device *device, uint64_t start_ns, uint64_t end_ns, profile_ref work) {
  longest_idle_update(device, start_ns, end_ns, (struct command_refs){work, work}, 0);
  if (end_ns < device->idle.last_end) return;
  device->idle.last_end = end_ns;
  device->latest = (struct command_refs){work, work};
}

static void command_that_is_collected_late_splits_the_stretch_that_it_ran_in(void **state) {
  (void)state;
  static struct profile_device record;
  static struct device device = {.record = &record};
  run(&device, 100, 200, 1);
  run(&device, 1000, 1100, 2);
  run(&device, 400, 500, 3);
  uint64_t before[4] = {0}, total = 0; // idle time, by the work that ended it
  for (size_t i = 0; i < PROFILE_IDLE_STRETCHES; i++) {
    const struct profile_idle *idle = &record.longest_idle[i];
    before[idle->work_after] += idle->end_ns - idle->start_ns;
    total += idle->end_ns - idle->start_ns;
  }
  assert_int_equal(before[3], 200);
  assert_int_equal(before[2], 500);
  assert_int_equal(total, 700);
}

RUN_TESTS(cmocka_unit_test(command_that_is_collected_late_splits_the_stretch_that_it_ran_in))
