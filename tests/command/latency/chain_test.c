#include "tools/latency/chain.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>

#include <cmocka.h>

static void assert_one_cycle(struct chain chain) {
  bool *seen = test_calloc(chain.length, sizeof *seen);
  uint64_t offset = chain_offset_after(&chain, 0);
  for (uint64_t loads = 1; loads <= chain.length; loads++) {
    assert_int_equal(offset % chain.stride, 0);
    assert_in_range(offset / chain.stride, 0, chain.length - 1);
    assert_false(seen[offset / chain.stride]);
    seen[offset / chain.stride] = true;
    offset = chain_next(&chain, offset);
    assert_int_equal(offset, chain_offset_after(&chain, loads));
  }
  assert_int_equal(offset, chain_offset_after(&chain, 0));
  test_free(seen);
}

static void every_chain_is_one_cycle_through_all_links(void **state) {
  (void)state;
  for (uint64_t length = 1; length < 100000; length += length < 300 ? 1 : length / 2) {
    assert_one_cycle((struct chain){PATTERN_RANDOM, length, 24});
    assert_one_cycle((struct chain){PATTERN_STRIDE, length, 128});
  }
}

static void a_huge_chain_agrees_with_itself(void **state) {
  (void)state;
  struct chain chain = {PATTERN_RANDOM, 3ULL << 33, 8};
  for (uint64_t loads = 1; loads < chain.length; loads *= 3)
    assert_int_equal(chain_next(&chain, chain_offset_after(&chain, loads)),
                     chain_offset_after(&chain, loads + 1));
}

static void a_stride_chain_steps_forward(void **state) {
  (void)state;
  struct chain chain = {PATTERN_STRIDE, 10, 64};
  assert_int_equal(chain_next(&chain, 128), 192);
  assert_int_equal(chain_next(&chain, 576), 0);
}

// A prefetcher learns from steps that repeat, and from those that stay within a page.
static void a_random_chain_gives_a_prefetcher_nothing(void **state) {
  (void)state;
  for (uint64_t length = 1 << 12; length <= 1 << 18; length = length * 3 / 2) {
    struct chain chain = {PATTERN_RANDOM, length, 64};
    uint64_t repeated = 0, near = 0;
    int64_t last_step = 0;
    for (uint64_t i = 0; i < length; i++) {
      int64_t step = (int64_t)(chain_offset_after(&chain, i + 1) - chain_offset_after(&chain, i));
      repeated += step == last_step;
      near += llabs(step) < 4096;
      last_step = step;
    }
    // By chance alone there is about one of the first, and 126 of the second.
    assert_in_range(repeated, 0, 10);
    assert_in_range(near, 60, 200);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_chain_is_one_cycle_through_all_links),
      cmocka_unit_test(a_huge_chain_agrees_with_itself),
      cmocka_unit_test(a_stride_chain_steps_forward),
      cmocka_unit_test(a_random_chain_gives_a_prefetcher_nothing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
