#include "tools/latency/levels.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

// Each curve has two points a doubling, from 4 KiB to 1 GiB.
enum { POINTS = 37, MIB = 1 << 20 };

// Measured on a busy virtual AMD EPYC, with an L1 of 32 KiB, an L2 of 512 KiB and a shared L3.
static const double processor[POINTS] = {1.45, 1.43, 1.44, 1.42, 1.41, 1.44, 1.49, 4.27, 4.30, 4.28,
                                         4.35, 4.37, 4.36, 8.21, 9.90, 14.5, 15.9, 17.0, 17.9, 106,
                                         108,  109,  140,  142,  163,  171,  187,  237,  235,  190,
                                         250,  189,  296,  296,  370,  312,  325};

// Made up, with a far half of L2 that is too short to be a level.
static const double card[POINTS] = {19,  19,  19,  19,  19,  19,  19,  19,  19,  19,  19,  19,  70,
                                    140, 150, 151, 151, 151, 151, 151, 151, 151, 151, 151, 151, 160,
                                    230, 310, 365, 370, 372, 372, 372, 372, 372, 380, 400};

// The levels of some of the points, as "NAME:KIB ...", with a plus where the sweep ends first.
static const char *levels_of(const double *ns, size_t first, size_t count, uint64_t cache_bytes) {
  static struct arena arena;
  struct curve curve = {0};
  for (size_t i = first; i < first + count; i++) {
    struct point *point = arena_alloc(&arena, sizeof *point);
    *point = (struct point){.range_bytes = (i % 2 ? 6144ULL : 4096ULL) << i / 2, .ns = ns[i]};
    LIST_ADD(&arena, curve.points, point);
  }
  struct device_description device = {.type = ns[0] == processor[0] ? DEVICE_CPU : DEVICE_GPU};
  device_property_set(&device, PROPERTY_L2_CACHE_SIZE, cache_bytes);
  levels_find(&arena, &curve, &device);
  const char *text = "";
  LIST_EACH (level, curve.levels)
    text = arena_printf(&arena, "%s%s%s:%d%s", text, *text ? " " : "", level->name,
                        (int)(level->up_to_bytes >> 10), level->open_ended ? "+" : "");
  return text;
}

static void whole_sweeps(void **state) {
  (void)state;
  assert_string_equal(levels_of(processor, 0, POINTS, 32 * MIB),
                      "L1:32 L2:384 L3:2048 memory:1048576+");
  assert_string_equal(levels_of(card, 0, POINTS, 50 * MIB), "L1:192 L2:32768 memory:1048576+");
}

static void a_driver_that_reports_a_near_cache_does_not_turn_l2_into_memory(void **state) {
  (void)state;
  assert_string_equal(levels_of(card, 0, 24, 3 * MIB), "L1:192 L2:12288+");
}

static void a_sweep_that_starts_late_cannot_number_its_caches(void **state) {
  (void)state;
  assert_string_equal(levels_of(card, 16, POINTS - 16, 50 * MIB), "cache:32768 memory:1048576+");
}

static void a_sweep_that_ends_on_a_slope_ends_its_level_before_that(void **state) {
  (void)state;
  assert_string_equal(levels_of(card, 0, 14, 50 * MIB), "L1:192");
}

static void two_points_are_no_level(void **state) {
  (void)state;
  assert_string_equal(levels_of(card, 0, 2, 0), "");
  assert_string_equal(levels_of(card, POINTS - 1, 1, 0), "");
}

static void one_wild_point_within_a_level_changes_nothing(void **state) {
  (void)state;
  static const size_t places[] = {0, 1, 5, 9, 16, 20, 23, 31, 34, 36};
  for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
    double ns[POINTS];
    memcpy(ns, card, sizeof ns);
    ns[places[i]] *= 5;
    assert_string_equal(levels_of(ns, 0, POINTS, 50 * MIB), "L1:192 L2:32768 memory:1048576+");
  }
}

static void a_level_too_noisy_to_show_does_not_stretch_the_one_before(void **state) {
  (void)state;
  double ns[POINTS];
  memcpy(ns, processor, sizeof ns);
  ns[17] = 25, ns[18] = 60;
  assert_string_equal(levels_of(ns, 0, POINTS, 32 * MIB), "L1:32 L2:512 memory:1048576+");
}

static void quantiles_interpolate(void **state) {
  (void)state;
  double values[] = {40, 10, 30, 20};
  assert_float_equal(quantile(values, 4, 0.5), 25, 1e-6);
  assert_float_equal(quantile(values, 4, 0.05), 11.5, 1e-6);
  assert_float_equal(quantile(values, 4, 1), 40, 1e-6);
  assert_float_equal(quantile(values, 1, 0.95), 10, 1e-6);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(whole_sweeps),
      cmocka_unit_test(a_driver_that_reports_a_near_cache_does_not_turn_l2_into_memory),
      cmocka_unit_test(a_sweep_that_starts_late_cannot_number_its_caches),
      cmocka_unit_test(a_sweep_that_ends_on_a_slope_ends_its_level_before_that),
      cmocka_unit_test(two_points_are_no_level),
      cmocka_unit_test(one_wild_point_within_a_level_changes_nothing),
      cmocka_unit_test(a_level_too_noisy_to_show_does_not_stretch_the_one_before),
      cmocka_unit_test(quantiles_interpolate),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
